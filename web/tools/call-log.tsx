import { type ReactNode, useState } from "react";
import type { ToolCall } from "../../protocol/tool-calls.ts";
import { t } from "../language/text.ts";
import { Rows } from "../settings/rows.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Segments } from "../ui/segments.tsx";
import { StatusIcon } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";
import { CallRecord } from "./call-record.tsx";
import { OUTCOMES, useCalls } from "./calls.ts";
import { Settling } from "./settling.tsx";
import { TaskLink } from "./task-link.tsx";

const REFRESH_MS = 10_000;

function CallRow({ call, linked }: { call: ToolCall; linked: boolean }): ReactNode {
  const isUnknown = call.status === "unknown";
  const summary = (
    <>
      <StatusIcon {...OUTCOMES[call.status]} />
      <span className="truncate font-medium text-ink">{call.tool}</span>
      {isUnknown && <span className="shrink-0 text-xs text-warn">{OUTCOMES.unknown.label}</span>}
      <span className="ml-auto shrink-0 text-xs">
        <Ago time={call.startedAt} />
      </span>
    </>
  );
  return (
    <li aria-label={call.tool} className="px-4 py-1.5">
      <Disclosure summary={summary} initiallyOpen={isUnknown}>
        <div className="flex flex-col gap-3 pt-1 pb-2">
          <CallRecord call={call} />
          {isUnknown && <Settling call={call} />}
          {linked && <TaskLink task={call.task} />}
        </div>
      </Disclosure>
    </li>
  );
}

/** The newest calls of one task, or of all. They are read again when `anew` changes. */
export function CallLog({ task, anew }: { task?: string; anew?: string }): ReactNode {
  const [filter, setFilter] = useState<"all" | "unknown">("all");
  const log = useCalls(
    { task, unknown: String(filter === "unknown") },
    { anew, everyMs: REFRESH_MS, keepsPrevious: true },
  );
  const empty = filter === "all" ? t("No custom tool has been called yet.") : t("No call is waiting to be settled.");
  return (
    <>
      <Segments
        label={t("Outcome")}
        options={[
          ["all", t("All calls")],
          ["unknown", OUTCOMES.unknown.label],
        ]}
        value={filter}
        onValue={setFilter}
        className="md:self-start"
      />
      {log.data ? (
        <>
          <ErrorNote error={log.error} retry={log.refetch} />
          <Rows label={t("Tool calls")} empty={empty}>
            {log.data.calls.map((call) => (
              <CallRow key={call.key} call={call} linked={!task} />
            ))}
          </Rows>
        </>
      ) : (
        <Pending query={log} />
      )}
    </>
  );
}
