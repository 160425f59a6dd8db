import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { nameOf } from "./paths.ts";

type DiscardDialogProps = { path: string; onDiscard(): void; onClose(): void };

export function DiscardDialog({ path, onDiscard, onClose }: DiscardDialogProps): ReactNode {
  function confirm(): void {
    onClose();
    onDiscard();
  }
  return (
    <ConfirmDialog title={t("Discard your edits?")} action={t("Discard edits")} onConfirm={confirm} onClose={onClose}>
      {t("Your edits to {name} have not been saved.", { name: nameOf(path) })}
    </ConfirmDialog>
  );
}
