import { type LucideIcon, SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from "lucide-react";
import type { ReactNode } from "react";
import type { ChangedFile } from "../../protocol/changes.ts";
import { t } from "../language/text.ts";
import { DiffStat } from "../ui/status.tsx";

const LOOKS: Record<ChangedFile["status"], { icon: LucideIcon; color: string; label: string }> = {
  added: { icon: SquarePlus, color: "text-good", label: t("added") },
  modified: { icon: SquareDot, color: "text-warn", label: t("modified") },
  deleted: { icon: SquareMinus, color: "text-bad", label: t("deleted") },
  renamed: { icon: SquareArrowRight, color: "text-accent", label: t("renamed") },
};

/** The inside of a file's row. When room is short, the folder gives way before the name. */
export function FileLabel({ file }: { file: ChangedFile }): ReactNode {
  const { icon: Icon, color, label } = LOOKS[file.status];
  const nameStart = file.path.lastIndexOf("/") + 1;
  return (
    <>
      <Icon role="img" aria-label={label} className={`size-3.5 ${color}`} />
      <span className="flex min-w-0 flex-1 text-left" title={file.path}>
        <span className="truncate text-soft">{file.path.slice(0, nameStart)}</span>
        <span className="max-w-full shrink-0 truncate text-ink">{file.path.slice(nameStart)}</span>
      </span>
      {file.binary ? <span className="text-xs text-soft">{t("Binary")}</span> : <DiffStat {...file} />}
    </>
  );
}
