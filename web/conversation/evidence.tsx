import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Changes } from "../../protocol/changes.ts";
import type { Check } from "../../protocol/checks.ts";
import { FileLabel } from "../changes/file-label.tsx";
import { t } from "../language/text.ts";
import { taskHref } from "../tasks/addresses.ts";
import { buttonClass } from "../ui/button.tsx";
import { DiffStat } from "../ui/status.tsx";
import { CheckRow } from "./check-row.tsx";

type CardProps = { title: string; aside: ReactNode; children: ReactNode };

export function EvidenceCard({ title, aside, children }: CardProps): ReactNode {
  return (
    <div className="card overflow-hidden">
      <div className="flex min-h-9 items-center gap-2 border-b bg-sunken pr-1 pl-3">
        <h2 className="font-medium">{title}</h2>
        {aside}
      </div>
      <div className="py-1">{children}</div>
    </div>
  );
}

export function ChangedFiles({ task, turn, changes }: { task: string; turn: number; changes: Changes }): ReactNode {
  const unlisted = changes.files - changes.preview.length;
  const row = "flex min-h-control items-center gap-2 px-3 hover:bg-hover";
  const aside = (
    <>
      <DiffStat {...changes} />
      <Link href={taskHref(task, { panel: "changes", turn })} className={`${buttonClass("quiet")} ml-auto`}>
        {t("View diff")}
      </Link>
    </>
  );
  return (
    <EvidenceCard title={t("{count} file changed|{count} files changed", { count: changes.files })} aside={aside}>
      {changes.preview.map((file) => (
        <Link key={file.path} href={taskHref(task, { panel: "changes", turn, file: file.path })} className={row}>
          <FileLabel file={file} />
        </Link>
      ))}
      {unlisted > 0 && (
        <Link href={taskHref(task, { panel: "changes", turn })} className={`${row} text-soft`}>
          {t("and {count} more file|and {count} more files", { count: unlisted })}
        </Link>
      )}
    </EvidenceCard>
  );
}

/** `recorded` checks are known only from the turn's end, and have no output. */
export function Checks({ recorded, children }: { recorded: Check[]; children: ReactNode }): ReactNode {
  const aside = <span className="text-xs text-soft">{t("Run by Slipway, not by the agent")}</span>;
  return (
    <EvidenceCard title={t("Checks")} aside={aside}>
      {children}
      {recorded.map((check) => (
        <CheckRow key={check.command} check={check} />
      ))}
    </EvidenceCard>
  );
}
