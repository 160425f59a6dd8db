import { Box, GitBranch, GitCommitHorizontal, PanelRight } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { Link } from "wouter";
import type { Task } from "../../protocol/tasks.ts";
import { environmentHref } from "../environments/addresses.ts";
import type { Journal } from "../sync/journal.ts";
import { useStore } from "../sync/store.ts";
import { useTaskView } from "../tasks/addresses.ts";
import { ForkedFrom } from "../tasks/fork.tsx";
import { statusOfTask } from "../tasks/status.ts";
import { Button } from "../ui/button.tsx";
import { shortCommit } from "../ui/quantities.ts";
import { ScriptedBadge, StatusText } from "../ui/status.tsx";
import { Tail } from "../ui/tail.tsx";
import { Elapsed } from "../ui/time.tsx";
import { Dock } from "./dock.tsx";
import { Remedies } from "./remedies.tsx";
import { TurnView } from "./turn-view.tsx";
import { groupByTurn } from "./turns.ts";

const COLUMN = "mx-auto w-full max-w-3xl";

/** Says what runs out of sight, since nothing else in the conversation does. */
function SummaryButton({ task: { id, activity } }: { task: Task }): ReactNode {
  const [{ panel }, show] = useTaskView(id);
  const open = panel === "summary";
  const agents = activity.agents.filter(({ status }) => status === "running").length;
  const unseen = agents + activity.terminals.length;
  return (
    <Button
      look="quiet"
      icon={PanelRight}
      label="Summary"
      aria-expanded={open}
      className="ml-auto font-normal! *:first:size-3.5"
      onClick={() => show(open ? {} : { panel: "summary" })}
    >
      <span className="max-md:hidden">Summary</span>
      {unseen > 0 && (
        <span className="text-accent">
          {unseen}
          <span className="max-md:hidden"> in the background</span>
        </span>
      )}
    </Button>
  );
}

/** Where the task started. */
function Origin({ task }: { task: Task }): ReactNode {
  const { environment, build, base, scriptedModel } = task;
  const fact = "flex min-w-0 items-center gap-1.5 *:first:size-3.5";
  return (
    <div className="flex shrink-0 items-center gap-x-4 border-b pr-2 pl-4 text-xs text-soft max-md:gap-x-3">
      <Link
        href={environmentHref(environment)}
        title={`Build ${build} of ${environment}`}
        className={`${fact} h-8 rounded-sm hover:text-ink touch:h-control`}
      >
        <Box />
        <span className="truncate">{environment}</span>
      </Link>
      {base && (
        <span className={fact} title={`Started from the branch ${base.branch}`}>
          <GitBranch />
          <span className="truncate">{base.branch}</span>
        </span>
      )}
      {base?.commit && (
        <span
          className={`${fact} shrink-0 ${scriptedModel ? "max-md:hidden" : ""}`}
          title={`Started at the commit ${base.commit}`}
        >
          <GitCommitHorizontal />
          <code>{shortCommit(base.commit)}</code>
        </span>
      )}
      {scriptedModel && <ScriptedBadge />}
      <SummaryButton task={task} />
    </div>
  );
}

function Activity({ task }: { task: Task }): ReactNode {
  return (
    <div className="py-1.25 text-soft">
      <div className="flex items-center gap-2 [&_svg]:mr-0.5 [&_svg]:size-3.5">
        <span role="status" className="flex">
          <StatusText {...statusOfTask(task)} />
        </span>
        <span className="text-xs">
          <Elapsed since={task.turn.startedAt} />
        </span>
      </div>
      {task.waitingFor && <p className="ml-5.5">{task.waitingFor}</p>}
    </div>
  );
}

type ConversationProps = { task: Task; journal: Journal<Task> };

export function Conversation({ task, journal }: ConversationProps): ReactNode {
  const entries = useStore(journal.entries);
  const newest =
    task.status === "idle"
      ? { remedies: !task.archived && <Remedies task={task} entries={entries} /> }
      : { activity: <Activity task={task} /> };
  return (
    <>
      <Origin task={task} />
      <Tail
        label="Conversation"
        oldest={entries[0]?.position}
        loadOlder={journal.loadOlder}
        epoch={task.turn.number}
        className="flex-1"
      >
        <div className={`${COLUMN} flex flex-col gap-8 px-4 py-5 md:px-7`}>
          {groupByTurn(entries).map((turn) => (
            <Fragment key={turn.number}>
              <TurnView
                task={task.id}
                forkable={task.base !== null}
                {...turn}
                {...(turn.number === task.turn.number && newest)}
              />
              {turn.number === task.forkedFrom?.turn && (
                <div className="flex items-center gap-3 text-xs text-soft before:flex-1 before:border-t before:border-line after:flex-1 after:border-t after:border-line">
                  <ForkedFrom {...task.forkedFrom} />
                </div>
              )}
            </Fragment>
          ))}
        </div>
      </Tail>
      <div
        className={`${COLUMN} flex min-h-0 flex-col gap-1.5 px-2 pb-[max(0.5rem,env(safe-area-inset-bottom))] md:px-4`}
      >
        <Dock task={task} />
      </div>
    </>
  );
}
