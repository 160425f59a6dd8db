import { CircleAlert, CircleStop, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { type Problem, problemOf } from "../../protocol/errors.ts";
import { Button } from "./button.tsx";
import { withFieldLabels } from "./field-names.ts";

/** The one way an error is shown: its cause, what to do next, and the buttons that do it. */
export function ProblemNote({ problem, children }: { problem: Problem; children?: ReactNode }): ReactNode {
  const message = problem.code === "invalid_request" ? withFieldLabels(problem.message) : problem.message;
  const asked = problem.code === "stopped";
  return (
    <div
      role={asked ? "status" : "alert"}
      className={`flex gap-2.5 rounded-lg border p-3 text-left ${asked ? "bg-sunken" : "border-bad/25 bg-bad/5"}`}
    >
      {asked ? <CircleStop className="mt-0.5 text-soft" /> : <CircleAlert className="mt-0.5 text-bad" />}
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p className="font-medium whitespace-pre-wrap">{message}</p>
        <p className="mt-0.5 text-soft">{problem.hint}</p>
        {children && <div className="mt-2.5 flex flex-wrap gap-2">{children}</div>}
      </div>
    </div>
  );
}

export function ErrorNote({ error, retry }: { error: Error | null; retry?: () => unknown }): ReactNode {
  if (!error) return null;
  return (
    <ProblemNote problem={problemOf(error)}>
      {retry && (
        <Button icon={RotateCw} onClick={() => retry()}>
          Try again
        </Button>
      )}
    </ProblemNote>
  );
}
