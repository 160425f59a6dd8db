import { ChevronRight, Ellipsis, Folder, FolderOpen, Layers, Plus, SquarePen } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { t } from "../language/text.ts";
import { useTeam } from "../sync/session.ts";
import { shelf } from "../sync/team.ts";
import { MoreRow } from "../tasks/more-row.tsx";
import { TaskLink, UnreadDot } from "../tasks/task-row.tsx";
import { useWorkRefusal } from "../together/rights.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { StatusIcon } from "../ui/status.tsx";
import { newTaskHref } from "./addresses.ts";
import { setOpen } from "./collapsed.ts";
import { type FolderRow, LOOSE, PROJECTS, type Row } from "./rows.ts";
import type { Signal } from "./signals.ts";

export const ROW_MENU = "row-menu";

/** Each level has a line down from its folder's icon. */
const INDENTS = [
  "",
  "ml-4 border-l border-edge/70 pl-px",
  "ml-8 border-l border-edge/70 pl-px before:absolute before:inset-y-0 before:-left-[calc(1rem+1px)] before:border-l before:border-edge/70",
];
/** With a mouse, a row's buttons appear when it is pointed at or has the focus. */
const ON_DEMAND =
  "opacity-0 group-hover/row:opacity-100 group-has-focus-visible/row:opacity-100 group-has-[[data-menu][aria-expanded=true]]/row:opacity-100 touch:opacity-100";
const ROOM_FOR_MENU =
  "group-hover/row:pr-9 group-has-focus-visible/row:pr-9 group-has-[[data-menu][aria-expanded=true]]/row:pr-9 touch:pr-11!";

function nameOf(row: FolderRow): string {
  if (row.kind === "heading") return row.key === LOOSE ? t("Recent") : t("Projects");
  return row.kind === "group" ? row.group.name : row.project.name;
}

type Props<Of> = {
  row: Of;
  tabIndex: number;
  current: boolean;
  signal: Signal | undefined;
  menuIsOpen: boolean;
  /** Opens or closes the row's menu. */
  onMenu(anchor: HTMLElement): void;
  onNewProject(): void;
};

function MenuButton(props: Props<Row> & { name: string; className?: string }): ReactNode {
  const { row, name, tabIndex, menuIsOpen, onMenu, className = "" } = props;
  const adds = row.kind === "heading";
  return (
    <Button
      data-menu
      look="quiet"
      icon={adds ? Plus : Ellipsis}
      label={adds ? t("Add a project or group") : t("Actions for {name}", { name })}
      tabIndex={tabIndex}
      popoverTarget={menuIsOpen ? ROW_MENU : undefined}
      aria-expanded={menuIsOpen}
      className={`${adds ? "" : ON_DEMAND} ${className}`}
      onClick={(event) => {
        event.preventDefault();
        onMenu(event.currentTarget);
      }}
    />
  );
}

function FolderView(props: Props<FolderRow>): ReactNode {
  const { row, tabIndex, signal } = props;
  const team = useTeam();
  const readOnly = useWorkRefusal();
  const name = nameOf(row);
  const isHeading = row.kind === "heading";
  const Icon = row.kind === "group" ? Layers : row.open ? FolderOpen : Folder;
  return (
    <>
      <button
        type="button"
        aria-expanded={row.open}
        tabIndex={tabIndex}
        onClick={() => setOpen(team, row.key, !row.open)}
        className={`flex h-control min-w-0 flex-1 items-center gap-2 rounded-md pl-2 text-left font-medium ${isHeading ? "text-xs text-soft hover:text-ink" : ""}`}
      >
        {!isHeading && <Icon className="text-soft" />}
        <span title={name} className="truncate">
          {name}
        </span>
        <ChevronRight className={`-ml-1 size-3 text-soft ${row.open ? "rotate-90" : ""}`} />
        {signal === "waiting" && <StatusIcon tone="attention" label={t("Needs you")} />}
        {signal === "unread" && <UnreadDot />}
      </button>
      {!isHeading && !readOnly && (
        <Link
          href={newTaskHref(row.key)}
          aria-label={t("New task in {name}", { name })}
          title={t("New task in {name}", { name })}
          tabIndex={tabIndex}
          draggable={false}
          className={`${buttonClass("quiet", "icon")} ${ON_DEMAND} touch:hidden`}
        >
          <SquarePen className="size-3.5" />
        </Link>
      )}
      {row.key !== LOOSE && !readOnly && <MenuButton {...props} name={name} />}
    </>
  );
}

/** An empty folder offers what would fill it. */
function EmptyView({ row, tabIndex, onNewProject }: Props<Row>): ReactNode {
  const look = `${buttonClass("quiet")} flex-1 justify-start gap-2! px-2! font-normal!`;
  if (useWorkRefusal()) return <span className="self-center px-2 text-soft">{t("Nothing here")}</span>;
  if (row.parent === PROJECTS) {
    return (
      <button type="button" tabIndex={tabIndex} className={look} onClick={onNewProject}>
        <Plus />
        {t("New project")}
      </button>
    );
  }
  return (
    <Link href={newTaskHref(row.parent)} tabIndex={tabIndex} draggable={false} className={look}>
      <Plus />
      {t("Start a task")}
    </Link>
  );
}

export function OutlineRow(props: Props<Row>): ReactNode {
  const { row, tabIndex, current } = props;
  const team = useTeam();
  const box = `relative flex min-w-0 flex-1 ${INDENTS[row.depth]}`;
  switch (row.kind) {
    case "task":
      return (
        <div className={`${box} pb-px`}>
          <TaskLink task={row.task} current={current} tabIndex={tabIndex} className={ROOM_FOR_MENU} />
          <MenuButton {...props} name={row.task.title} className="absolute inset-y-0 right-0.5 my-auto touch:right-0" />
        </div>
      );
    case "more":
      return (
        <div className={box}>
          <MoreRow listing={row.listing} tabIndex={tabIndex} onMore={() => shelf(team, row.parent).more()} />
        </div>
      );
    case "empty":
      return (
        <div className={box}>
          <EmptyView {...props} />
        </div>
      );
    default:
      return (
        <div className={`${box} self-end`}>
          <div className={`flex min-w-0 flex-1 rounded-md ${row.kind === "heading" ? "" : "hover:bg-hover"}`}>
            <FolderView {...props} row={row} />
          </div>
        </div>
      );
  }
}
