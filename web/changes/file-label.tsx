import { type LucideIcon, SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from "lucide-react";
import type { ReactNode } from "react";
import type { ChangedFile } from "../../protocol/changes.ts";
import { t } from "../language/text.ts";
import { byteSize } from "../ui/quantities.ts";
import { Badge, DiffStat } from "../ui/status.tsx";

const LOOKS: Record<ChangedFile["status"], { icon: LucideIcon; color: string; label: string }> = {
  added: { icon: SquarePlus, color: "text-good", label: t("added") },
  modified: { icon: SquareDot, color: "text-warn", label: t("modified") },
  deleted: { icon: SquareMinus, color: "text-bad", label: t("deleted") },
  renamed: { icon: SquareArrowRight, color: "text-accent", label: t("renamed") },
};

const ROLES = { test: t("Test @file"), checks: t("Check setup"), workflow: t("CI workflow") };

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
      {file.role && <Badge>{ROLES[file.role]}</Badge>}
      {file.binary ? (
        <span className="shrink-0 text-xs font-normal text-soft">
          {byteSize((file.after ?? file.before)?.bytes ?? 0)}
        </span>
      ) : (
        <DiffStat {...file} />
      )}
    </>
  );
}
