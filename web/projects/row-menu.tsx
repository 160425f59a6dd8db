import {
  ArrowDown,
  ArrowUp,
  FolderInput,
  FolderPlus,
  Layers,
  Pencil,
  Settings2,
  SquarePen,
  Trash2,
} from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { t } from "../language/text.ts";
import type { Errands } from "../tasks/errands.tsx";
import { useTaskItems } from "../tasks/task-items.tsx";
import { type MenuItem, MenuPopover } from "../ui/menu.tsx";
import { newTaskHref } from "./addresses.ts";
import { sendMove, stepOf } from "./moves.ts";
import { ROW_MENU } from "./outline-row.tsx";
import { LOOSE, type Row } from "./rows.ts";

type Props = { row: Row; rows: Row[]; anchor: HTMLElement; errands: Errands; onClose(): void };

function stepItems({ row, rows, errands }: Props): MenuItem[] {
  const [up, down] = [stepOf(rows, row, -1), stepOf(rows, row, 1)];
  if (row.parent === LOOSE || !(up || down)) return [];
  const hasMore = rows.some(({ kind, parent }) => row.kind === "task" && kind === "more" && parent === row.parent);
  return [
    {
      label: t("Move up"),
      icon: ArrowUp,
      refusal: up ? undefined : t("It is the first."),
      act: () => up && errands.run(sendMove(errands.team, up)),
    },
    {
      label: t("Move down"),
      icon: ArrowDown,
      refusal: down ? undefined : hasMore ? t("Show more tasks first.") : t("It is the last."),
      act: () => down && errands.run(sendMove(errands.team, down)),
    },
  ];
}

function useItems(props: Props): MenuItem[] {
  const { row, errands } = props;
  const { ask } = errands;
  const [, navigate] = useLocation();
  const taskItems = useTaskItems(errands);
  const newTask = { label: t("New task"), icon: SquarePen, act: () => navigate(newTaskHref(row.key)) };
  const newProject = (group?: string): MenuItem => ({
    label: t("New project"),
    icon: FolderPlus,
    act: () => ask(({ ProjectDialog }, close) => <ProjectDialog group={group} onClose={close} />),
  });

  if (row.kind === "task") return taskItems(row.task, stepItems(props));
  if (row.kind !== "project" && row.kind !== "group") {
    const newGroup = (): void => ask(({ GroupDialog }, close) => <GroupDialog onClose={close} />);
    return [newProject(), { label: t("New group"), icon: Layers, act: newGroup }];
  }
  const remove = {
    label: t("Delete"),
    icon: Trash2,
    divided: true,
    act: () => ask(({ DeleteFolderDialog }, close) => <DeleteFolderDialog folder={row} onClose={close} />),
  };
  if (row.kind === "group") {
    const rename = (): void => ask(({ GroupDialog }, close) => <GroupDialog group={row.group} onClose={close} />);
    const renaming = { label: t("Rename"), icon: Pencil, divided: true, act: rename };
    return [newTask, newProject(row.key), renaming, ...stepItems(props), remove];
  }
  const edit = (): void => ask(({ ProjectDialog }, close) => <ProjectDialog project={row.project} onClose={close} />);
  const move = (): void => ask(({ MoveDialog }, close) => <MoveDialog subject={row} onClose={close} />);
  return [
    newTask,
    { label: t("Rename or edit"), icon: Settings2, divided: true, act: edit },
    { label: t("Move to…"), icon: FolderInput, act: move },
    ...stepItems(props),
    remove,
  ];
}

/** The open menu of a row in the sidebar. */
export function RowMenu(props: Props): ReactNode {
  return <MenuPopover id={ROW_MENU} anchor={props.anchor} items={useItems(props)} onClose={props.onClose} />;
}
