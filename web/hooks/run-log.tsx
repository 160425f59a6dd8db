import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { HookRun } from "../../protocol/inspection.ts";
import { t } from "../language/text.ts";
import { Rows } from "../settings/rows.tsx";
import { TaskLink } from "../tools/task-link.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { StatusIcon } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";
import { endingOf, RunNote, RunRecord, subjectOf } from "./run-record.tsx";

function RunRow({ run, linked }: { run: HookRun; linked: boolean }): ReactNode {
  const summary = (
    <>
      <StatusIcon {...endingOf(run.status)} />
      <span className="truncate font-medium text-ink">{subjectOf(run)}</span>
      <RunNote status={run.status} />
      <span className="ml-auto shrink-0 text-xs">
        <Ago time={run.at} />
      </span>
    </>
  );
  return (
    <li aria-label={subjectOf(run)} className="px-4 py-1.5">
      <Disclosure summary={summary}>
        <div className="flex flex-col gap-2 pt-1 pb-2">
          <RunRecord run={run} />
          {linked && <TaskLink task={run.task} />}
        </div>
      </Disclosure>
    </li>
  );
}

/** A run has no id, and hooks of one event can end in the same millisecond. */
function keyed(runs: HookRun[]): [string, HookRun][] {
  const groups = Map.groupBy(runs, ({ task, at }) => `${task} ${at}`);
  return [...groups].flatMap(([name, group]) =>
    group.map((run, index): [string, HookRun] => [`${name} ${index}`, run]),
  );
}

export function RunLog({ log, linked }: { log: UseQueryResult<{ runs: HookRun[] }>; linked: boolean }): ReactNode {
  if (!log.data) return <Pending query={log} />;
  return (
    <Rows label={t("Runs of hooks")} empty={t("No hook has run yet.")}>
      {keyed(log.data.runs).map(([key, run]) => (
        <RunRow key={key} run={run} linked={linked} />
      ))}
    </Rows>
  );
}
