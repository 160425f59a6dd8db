import { memo, type ReactNode } from "react";
import { Link, useRoute } from "wouter";
import type { TaskSummary } from "../../protocol/tasks.ts";
import { useStore } from "../sync/store.ts";
import { taskList } from "../sync/team.ts";
import { Loading } from "../ui/placeholder.tsx";
import { DiffStat, ScriptedBadge, StatusIcon } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";
import { statusOfTask } from "./status.ts";

type RowProps = { task: TaskSummary; current?: boolean; action?: ReactNode };

export const TaskRow = memo(function TaskRow({ task, current, action }: RowProps): ReactNode {
  const status = statusOfTask(task);
  return (
    <li className="flex flex-wrap items-center gap-x-2">
      <Link
        href={`/tasks/${task.id}`}
        aria-current={current && "page"}
        className="grid min-w-0 flex-1 grid-cols-[auto_minmax(0,1fr)_auto] items-center gap-x-2 gap-y-0.5 rounded-lg p-2 hover:bg-hover aria-[current=page]:bg-selected"
      >
        <StatusIcon {...status} />
        <span className="truncate font-medium">{task.title}</span>
        <span className="text-xs text-soft">
          <Ago time={task.updatedAt} brief />
        </span>
        <span className="col-span-2 col-start-2 flex items-center gap-1.5 text-xs text-soft">
          {(task.status === "waiting" || task.pause) && (
            <span aria-hidden className="shrink-0 font-medium text-warn">
              {status.label}
            </span>
          )}
          <span className="truncate">{task.environment}</span>
          {task.scriptedModel && <ScriptedBadge />}
          <span className="ml-auto flex">{task.changed && <DiffStat {...task.changed} />}</span>
        </span>
      </Link>
      {action}
    </li>
  );
});

export function TaskList(): ReactNode {
  const list = useStore(taskList);
  const [, open] = useRoute("/tasks/:id");
  if (!list) return <Loading />;
  if (list.tasks.length === 0) return <p className="flex-1 px-4 py-2 text-soft">No tasks yet.</p>;
  return (
    <div className="min-h-0 flex-1 overflow-y-auto px-2 pt-1 pb-2">
      <ul className="flex flex-col gap-px">
        {list.tasks.map((task) => (
          <TaskRow key={task.id} task={task} current={task.id === open?.id} />
        ))}
      </ul>
    </div>
  );
}
