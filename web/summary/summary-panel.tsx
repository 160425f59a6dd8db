import { FoldVertical, Moon, Sun, X } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Activity } from "../../protocol/activity.ts";
import type { Task } from "../../protocol/tasks.ts";
import { PlanSteps } from "../conversation/items/todo-list.tsx";
import { RequestRow } from "../requests/request-row.tsx";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useTaskView } from "../tasks/addresses.ts";
import { ForkedFrom } from "../tasks/fork.tsx";
import { OUTCOMES } from "../tasks/status.ts";
import { Button } from "../ui/button.tsx";
import { Meter } from "../ui/meter.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { tokensOf } from "../ui/quantities.ts";
import { StatusIcon } from "../ui/status.tsx";

/** `empty` stands in for the content when there is none. */
function Part({ title, empty, children }: { title: string; empty?: string | false; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="flex flex-col gap-1.5 px-4 py-3">
      <h3 className="text-xs font-medium text-soft">{title}</h3>
      {empty ? <p className="text-soft">{empty}</p> : children}
    </section>
  );
}

function Context({ task }: { task: Task }): ReactNode {
  const compact = useCommand(task.id, (envelope) => client.call("POST /teams/:team/tasks/:task/compact", envelope));
  const { context } = task.activity;
  const running = task.status !== "idle";
  const refusal = running ? "You can compact when the turn ends." : undefined;
  return (
    <Part title="Context">
      <div className="flex items-center gap-3">
        <div className="min-w-0 flex-1 tabular-nums">
          {context ? tokensOf(context.tokens, context.window) : <span className="text-soft">Not measured yet.</span>}
          {context?.window ? <Meter used={context.tokens} total={context.window} className="mt-1" /> : null}
        </div>
        <Button icon={FoldVertical} busy={compact.isPending} refusal={refusal} onClick={() => compact.mutate()}>
          Compact
        </Button>
      </div>
      <p className="text-xs text-soft empty:hidden">{refusal}</p>
      <ErrorNote error={compact.error} />
    </Part>
  );
}

function Terminal({ task, id, command }: { task: string } & Activity["terminals"][number]): ReactNode {
  const stop = useCommand(task, (envelope) =>
    client.call("DELETE /teams/:team/tasks/:task/background-terminals/:terminal", { ...envelope, terminal: id }),
  );
  return (
    <div>
      <div className="flex items-center gap-3">
        <code className="line-clamp-3 min-w-0 flex-1 text-xs">{command}</code>
        <Button label={`Stop ${command}`} busy={stop.isPending || stop.isSuccess} onClick={() => stop.mutate()}>
          Stop
        </Button>
      </div>
      <ErrorNote error={stop.error} />
    </div>
  );
}

type SummaryProps = {
  task: Task;
  /** The position of the newest request in the conversation. The automatic reviewer's show nowhere else. */
  newestRequest: number | undefined;
};

function Requests({ task, newestRequest }: SummaryProps): ReactNode {
  const version = [task.turn.number, newestRequest, ...task.requests.map(({ id }) => id)].join();
  const address = { team: useTeam(), task: task.id };
  const query = useRead("GET /teams/:team/tasks/:task/requests", address, { version, keepsPrevious: true });
  const records = query.data?.requests;
  return (
    <Part title="Requests" empty={records?.length === 0 && "Codex has asked for nothing."}>
      {!records && <Pending query={query} />}
      <div>
        {records?.toReversed().map(({ request, state }) => (
          <RequestRow key={request.id} request={request} state={state} />
        ))}
      </div>
    </Part>
  );
}

function SummaryPanel({ task, newestRequest }: SummaryProps): ReactNode {
  const [, show] = useTaskView(task.id);
  const { steps, agents, terminals } = task.activity;
  return (
    <>
      <div className="flex h-bar shrink-0 items-center justify-between border-b pr-2 pl-4">
        <h2 className="font-medium">Summary</h2>
        <Button look="quiet" icon={X} label="Close the summary" onClick={() => show({})} />
      </div>
      <div className="min-h-0 flex-1 divide-y overflow-y-auto wrap-anywhere">
        <Part title="Sandbox">
          <p className="flex gap-2 *:first:mt-0.75 *:first:size-3.5 *:first:text-soft">
            {task.awake ? <Sun /> : <Moon />}
            {task.awake ? "Awake on a runner." : "Asleep. A message wakes it with its files."}
          </p>
          {task.forkedFrom && <ForkedFrom {...task.forkedFrom} />}
        </Part>
        {task.goal && (
          <Part title="Objective">
            <p className="whitespace-pre-wrap">{task.goal.objective}</p>
          </Part>
        )}
        <Context task={task} />
        <Part title="Plan" empty={steps.length === 0 && "Codex has listed no steps."}>
          <PlanSteps steps={steps} />
        </Part>
        <Part title="Sub-agents" empty={agents.length === 0 && "None started."}>
          {agents.map(({ id, name, status, message }) => (
            <div key={id} className="flex gap-2 *:first:mt-0.5">
              <StatusIcon {...OUTCOMES[status]} />
              <div className="min-w-0">
                <p className="truncate">{name}</p>
                <p className="line-clamp-3 text-xs text-soft">{message}</p>
              </div>
            </div>
          ))}
        </Part>
        <Part title="Background terminals" empty={terminals.length === 0 && "None running."}>
          {terminals.map((terminal) => (
            <Terminal key={terminal.id} task={task.id} {...terminal} />
          ))}
        </Part>
        <Requests task={task} newestRequest={newestRequest} />
      </div>
    </>
  );
}

export default memo(SummaryPanel);
