import type { ReactNode } from "react";
import type { HookRun } from "../../protocol/inspection.ts";
import { Answer } from "../conversation/items/answer.tsx";
import { t } from "../language/text.ts";
import { duration } from "../ui/quantities.ts";
import type { Status } from "../ui/status.tsx";

type Run = Omit<HookRun, "task" | "turn" | "at">;

const ENDINGS = new Map<string, Status>([
  ["completed", { tone: "good", label: t("Completed") }],
  ["failed", { tone: "bad", label: t("failed") }],
  ["blocked", { tone: "attention", label: t("blocked @hook") }],
  ["stopped", { tone: "attention", label: t("stopped the turn") }],
]);

export const endingOf = (status: string): Status => ENDINGS.get(status) ?? { tone: "attention", label: status };

export const subjectOf = ({ event, name }: Run): string => (name ? `${event} · ${name}` : event);

/** How a run ended, unless it simply completed. */
export function RunNote({ status }: Pick<Run, "status">): ReactNode {
  if (status === "completed") return null;
  const { tone, label } = endingOf(status);
  return <span className={`shrink-0 text-xs ${tone === "bad" ? "text-bad" : "text-warn"}`}>{label}</span>;
}

export function RunRecord({ run }: { run: Run }): ReactNode {
  const { path, durationMs, output } = run;
  return (
    <>
      {output && <Answer label={t("Output of {command}", { command: subjectOf(run) })} text={output} />}
      <p className="text-xs wrap-anywhere text-soft">
        <code>{path}</code>
        {durationMs !== null && ` · ${duration(durationMs)}`}
        {!output && ` · ${t("No output")}`}
      </p>
    </>
  );
}
