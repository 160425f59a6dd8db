import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { problemOf } from "../../protocol/errors.ts";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useTaskView } from "../tasks/addresses.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNote, ProblemNote } from "../ui/problem.tsx";
import { RequestCard } from "./request-card.tsx";
import { RequestRow } from "./request-row.tsx";

type SettledProps = { task: string; request: string; onDismiss(): void };

/** What came of a request that a link leads to. */
function Settled({ task, request, onDismiss }: SettledProps): ReactNode {
  const query = useRead("GET /teams/:team/tasks/:task/requests", { team: useTeam(), task });
  const record = query.data?.requests.find((one) => one.request.id === request);
  if (query.error) return <ErrorNote error={query.error} retry={query.refetch} />;
  // A link can be quicker than the task's socket; the card follows.
  if (!query.isFetchedAfterMount || record?.state.status === "pending") return null;
  return (
    <section
      aria-label={t("Settled request")}
      className="flex max-h-60 min-h-control items-start overflow-y-auto rounded-xl border bg-sunken py-1 pr-1 pl-3"
    >
      <div role="status" className="min-w-0 flex-1">
        <p className="flex min-h-control items-center font-medium">
          {record ? t("This request no longer needs an answer.") : t("This task has no such request.")}
        </p>
        {record && <RequestRow {...record} />}
      </div>
      <Button look="quiet" icon={X} label={t("Dismiss")} onClick={onDismiss} />
    </section>
  );
}

/** The request that the address names, or else the oldest that waits for an answer. With `all`, each that waits. */
export function PendingRequests({ task: { id, requests }, all }: { task: Task; all?: boolean }): ReactNode {
  const [view, setView] = useTaskView(id);
  const [tooLate, setTooLate] = useState<Error>();
  const [answeredHere, setAnsweredHere] = useState<string>();
  const named = all ? undefined : view.request;
  const sought = requests.find((one) => one.id === named);
  const shown = sought ? [sought] : requests.slice(0, all ? undefined : 1);
  return (
    <>
      {named && !sought && named !== answeredHere && (
        <Settled
          key={`settled ${named}`}
          task={id}
          request={named}
          onDismiss={() => setView({ ...view, request: undefined }, { replace: true })}
        />
      )}
      {tooLate && (
        <ProblemNote problem={problemOf(tooLate)}>
          <Button onClick={() => setTooLate(undefined)}>{t("Dismiss")}</Button>
        </ProblemNote>
      )}
      {shown.map((request) => (
        <RequestCard
          key={request.id}
          task={id}
          request={request}
          listed={all}
          behind={requests.length - shown.length}
          sought={request === sought}
          onAnswer={() => sought && setAnsweredHere(sought.id)}
          onTooLate={setTooLate}
        />
      ))}
    </>
  );
}
