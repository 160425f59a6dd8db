import type { ReactNode } from "react";
import type { Extension } from "../../protocol/extensions.ts";
import { useDeletion } from "../extensions/extensions.ts";
import { ConfirmDialog } from "../ui/dialog.tsx";

type DeletionProps = { extension: Extension; title: string; action: string; onClose(): void; children: string };

export function DeletionDialog({ extension, ...dialog }: DeletionProps): ReactNode {
  const deletion = useDeletion(extension, dialog.onClose);
  return <ConfirmDialog {...dialog} progress={deletion} onConfirm={deletion.mutate} />;
}
