import { type ReactNode, useState } from "react";
import { problemOf } from "../../protocol/errors.ts";
import type { Task } from "../../protocol/tasks.ts";
import { Button } from "../ui/button.tsx";
import { ProblemNote } from "../ui/problem.tsx";
import { RequestCard } from "./request-card.tsx";

/** The oldest request that waits for an answer. */
export function PendingRequests({ task: { id, requests } }: { task: Task }): ReactNode {
  const [tooLate, setTooLate] = useState<Error>();
  const [request] = requests;
  return (
    <>
      {tooLate && (
        <ProblemNote problem={problemOf(tooLate)}>
          <Button onClick={() => setTooLate(undefined)}>Dismiss</Button>
        </ProblemNote>
      )}
      {request && (
        <RequestCard key={request.id} task={id} request={request} behind={requests.length - 1} onTooLate={setTooLate} />
      )}
    </>
  );
}
