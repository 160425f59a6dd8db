import { memo, type ReactNode, use, useState } from "react";
import type { Entry } from "../../protocol/journal.ts";
import type { Turn } from "../../protocol/tasks.ts";
import { ForkButton } from "../tasks/fork.tsx";
import { ToggleLine } from "../ui/disclosure.tsx";
import { ProblemNote } from "../ui/problem.tsx";
import { count, duration } from "../ui/quantities.ts";
import { AwayFromEnd } from "../ui/tail.tsx";
import { CheckRow } from "./check-row.tsx";
import { EntryView } from "./entry-view.tsx";
import { ChangedFiles, EvidenceCard } from "./evidence.tsx";
import { layOutTurn, type TurnEntries } from "./turns.ts";

type TurnProps = TurnEntries & {
  task: string;
  /** Whether the task has files to fork. */
  forkable: boolean;
  /** Only the newest turn has these: what it is doing, and what can be done about its failure. */
  activity?: ReactNode;
  remedies?: ReactNode;
};

function foldedLine({ startedAt, endedAt }: Turn, steps: number | undefined): string {
  const worked = endedAt === null ? "Worked" : `Worked for ${duration(endedAt - startedAt)}`;
  return steps === undefined ? worked : `${worked} · ${count(steps, "step")}`;
}

/** Folds when the turn ends and gains its summary, unless somebody is reading it. */
function Progress({ summary, children }: { summary: string | undefined; children: ReactNode }): ReactNode {
  const away = use(AwayFromEnd);
  const [open, setOpen] = useState(false);
  if (!summary && away && !open) setOpen(true);
  return (
    <>
      {summary && (
        <ToggleLine open={open} onToggle={setOpen}>
          {summary}
        </ToggleLine>
      )}
      {(open || !summary) && (
        <div className={summary && "mb-2 border-b pb-2"} onClickCapture={() => setOpen(true)}>
          {children}
        </div>
      )}
    </>
  );
}

function TurnContent({ task, forkable, number, entries, activity, remedies }: TurnProps): ReactNode {
  const { prompts, progress, result, checks, end } = layOutTurn(entries);
  const show = (shown: Entry[]): ReactNode =>
    shown.map((entry) => <EntryView key={entry.id} task={task} entry={entry} />);
  // Without its prompt, a turn's first steps are not loaded yet and cannot be counted.
  const steps = prompts.length > 0 ? progress.length : undefined;
  const checkRows =
    checks.length > 0 ? show(checks) : end?.checks.map((check) => <CheckRow key={check.command} check={check} />);

  return (
    <article aria-label={`Turn ${number}`} className="flex flex-col gap-2.5">
      {show(prompts)}
      <div className="empty:hidden">
        {progress.length > 0 && <Progress summary={end && foldedLine(end, steps)}>{show(progress)}</Progress>}
        {show(result)}
        {activity}
      </div>
      {end?.changes && <ChangedFiles task={task} turn={number} changes={end.changes} />}
      {(checks.length > 0 || (end && end.checks.length > 0)) && (
        <EvidenceCard
          title="Checks"
          aside={<span className="text-xs text-soft">Run by Slipway, not by the agent</span>}
        >
          {checkRows}
        </EvidenceCard>
      )}
      {end?.problem && <ProblemNote problem={end.problem}>{remedies}</ProblemNote>}
      {end && forkable && <ForkButton task={task} turn={number} />}
    </article>
  );
}

/** The reducer keeps the identity of untouched entries, so a stream renders only its own turn. */
export const TurnView = memo(
  TurnContent,
  (before, after) =>
    before.forkable === after.forkable &&
    before.activity === after.activity &&
    before.remedies === after.remedies &&
    before.entries.length === after.entries.length &&
    before.entries.every((entry, index) => entry === after.entries[index]),
);
