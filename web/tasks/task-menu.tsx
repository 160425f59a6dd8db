import { BookMarked, FlaskConical, FolderCog, GitFork, Search } from "lucide-react";
import { memo, type ReactNode } from "react";
import { useLocation } from "wouter";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { useActions } from "../palette/actions.ts";
import { Menu } from "../ui/menu.tsx";
import { useErrands } from "./errands.tsx";
import { useFork } from "./fork.tsx";
import { unlessIdle } from "./status.ts";
import { useTaskItems } from "./task-items.tsx";

function forkRefusal({ base, turn }: Task): string | undefined {
  if (turn.number === 1 && turn.status === "running") return t("No turn has ended yet.");
  return base ? undefined : t("The task has no files.");
}

/** The menu in a task's bar. The palette offers the same while it is there. */
export const TaskMenu = memo(function TaskMenu({ task }: { task: Task }): ReactNode {
  const [errands, shown, busy] = useErrands();
  const [, navigate] = useLocation();
  const fork = useFork(task.id);
  const items = useTaskItems(errands)(task, [
    {
      id: "directory",
      label: t("Change the working directory"),
      icon: FolderCog,
      refusal: unlessIdle(task),
      act: () => errands.ask(({ DirectoryDialog }, close) => <DirectoryDialog task={task} onClose={close} />),
    },
    {
      id: "memory",
      label: t("Memory @codex"),
      icon: BookMarked,
      act: () => errands.ask(({ MemoryDialog }, close) => <MemoryDialog task={task} onClose={close} />),
    },
    {
      id: "fork",
      label: t("Fork"),
      title: t("Fork the task"),
      icon: GitFork,
      refusal: forkRefusal(task),
      act: () => errands.run(fork.mutateAsync({})),
    },
    {
      id: "case",
      label: t("Save as a case"),
      icon: FlaskConical,
      act: () => errands.ask(({ SaveCaseDialog }, close) => <SaveCaseDialog task={task} onClose={close} />),
    },
    {
      id: "search-task",
      onlyReads: true,
      label: t("Search in this task"),
      icon: Search,
      act: () => navigate(`/search?task=${task.id}`),
    },
  ]);
  useActions(() =>
    items.flatMap(({ id, label, title = label, icon, refusal, act }) =>
      id ? { id, title, icon, refusal, run: act } : [],
    ),
  );

  return (
    <>
      <Menu label={t("Task actions")} items={items} busy={busy} />
      {shown}
    </>
  );
});
