import { Anchor } from "lucide-react";
import type { ReactNode } from "react";
import { RunNote, RunRecord, subjectOf } from "../../hooks/run-record.tsx";
import { t } from "../../language/text.ts";
import { type ItemProps, Step } from "./item.tsx";

export function HookItem({ item, state, text, cut }: ItemProps): ReactNode {
  const run = {
    event: String(item.event),
    name: typeof item.name === "string" ? item.name : null,
    path: String(item.path),
    status: String(item.status),
    durationMs: typeof item.durationMs === "number" ? item.durationMs : null,
    output: text,
  };
  return (
    <Step icon={Anchor} state={state} title={t("Ran the hook")} subject={subjectOf(run)} note={<RunNote {...run} />}>
      <RunRecord run={run} />
      {cut}
    </Step>
  );
}
