import type { ReactNode } from "react";
import type { Extension } from "../../protocol/extensions.ts";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { useDeletion } from "./extensions.ts";

type DeletionProps = { extension: Extension; title: string; action: string; onClose(): void; children: string };

export function DeletionDialog({ extension, ...dialog }: DeletionProps): ReactNode {
  const deletion = useDeletion(extension, dialog.onClose);
  return <ConfirmDialog {...dialog} progress={deletion} onConfirm={deletion.mutate} />;
}
