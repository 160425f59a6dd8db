import { type ReactNode, useMemo } from "react";
import type { Task } from "../../protocol/tasks.ts";
import type { Journal } from "../sync/journal.ts";
import { Dock } from "./dock.tsx";
import { usePartsOfTurn } from "./later.tsx";
import { readingOf } from "./reading.ts";
import { COLUMN, RowList } from "./row-list.tsx";

export function Conversation({ task, journal }: { task: Task; journal: Journal<Task> }): ReactNode {
  const { id, repository, workingDirectory, awake } = task;
  const scene = useMemo(
    () => ({ task: { id, repository, workingDirectory, awake }, journal, reading: readingOf(id) }),
    [id, repository, workingDirectory, awake, journal],
  );
  usePartsOfTurn(task.status !== "idle");
  return (
    <>
      <RowList key={id} scene={scene} task={task} />
      <div className={`${COLUMN} flex min-h-0 flex-col gap-1.5 px-2 pb-2 md:px-4`}>
        <Dock task={task} />
      </div>
    </>
  );
}
