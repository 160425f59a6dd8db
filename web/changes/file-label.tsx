import { type LucideIcon, SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from "lucide-react";
import type { ReactNode } from "react";
import type { ChangedFile } from "../../protocol/changes.ts";
import { DiffStat } from "../ui/status.tsx";

const LOOKS: Record<ChangedFile["status"], { icon: LucideIcon; color: string }> = {
  added: { icon: SquarePlus, color: "text-good" },
  modified: { icon: SquareDot, color: "text-warn" },
  deleted: { icon: SquareMinus, color: "text-bad" },
  renamed: { icon: SquareArrowRight, color: "text-accent" },
};

/** The inside of a file's row. When room is short, the folder gives way before the name. */
export function FileLabel({ file }: { file: ChangedFile }): ReactNode {
  const { icon: Icon, color } = LOOKS[file.status];
  const nameStart = file.path.lastIndexOf("/") + 1;
  return (
    <>
      <Icon role="img" aria-label={file.status} className={`size-3.5 ${color}`} />
      <span className="flex min-w-0 flex-1 text-left" title={file.path}>
        <span className="truncate text-soft">{file.path.slice(0, nameStart)}</span>
        <span className="max-w-full shrink-0 truncate text-ink">{file.path.slice(nameStart)}</span>
      </span>
      {file.binary ? <span className="text-xs text-soft">Binary</span> : <DiffStat {...file} />}
    </>
  );
}
