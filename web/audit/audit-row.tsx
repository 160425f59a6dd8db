import type { ReactNode } from "react";
import { Link } from "wouter";
import { taskHref } from "../../protocol/addresses.ts";
import type { AuditAction, AuditEntry } from "../../protocol/audit.ts";
import { t } from "../language/text.ts";
import { dateAndTime } from "../ui/time.tsx";
import { sentenceOf } from "./sentences.ts";

/** What can be done to a task that stays private, of which the log keeps no subject. */
const IN_PRIVATE: AuditAction[] = ["requestAnswered", "taskDeleted"];

function Subject({ entry: { action, subject, task } }: { entry: AuditEntry }): ReactNode {
  if (!subject) return IN_PRIVATE.includes(action) && <p className="text-soft">{t("A private task")}</p>;
  if (!task || action === "taskDeleted") return <p className="text-soft">{subject}</p>;
  return (
    <Link
      href={taskHref(task, action === "requestAnswered" ? { panel: "approvals" } : {})}
      className="flex w-fit items-center rounded-sm text-accent hover:underline touch:min-h-control touch:min-w-control"
    >
      {subject}
    </Link>
  );
}

export function AuditRow({ entry }: { entry: AuditEntry }): ReactNode {
  const at = new Date(entry.at).toISOString();
  return (
    <li className="flex gap-x-6 gap-y-0.5 px-4 py-2.5 max-sm:flex-col">
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p className="font-medium">{sentenceOf(entry)}</p>
        <Subject entry={entry} />
      </div>
      <p className="flex flex-wrap gap-x-3 text-xs/5 text-soft tabular-nums sm:flex-col sm:items-end">
        <time dateTime={at} title={at}>
          {dateAndTime(entry.at)}
        </time>
        {entry.address && <span title={t("IP address")}>{entry.address}</span>}
      </p>
    </li>
  );
}
