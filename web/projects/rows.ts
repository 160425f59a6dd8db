import type { Group, Outline, Project } from "../../protocol/projects.ts";
import type { TaskSummary } from "../../protocol/tasks.ts";
import type { Listing } from "../sync/live-list.ts";

/** The key of the heading above the projects and groups. */
export const PROJECTS = "projects";
/** The key of the heading above the other tasks, and what the API calls their place. */
export const LOOSE = "none";

/** `parent` is the key of the row that this one folds into. */
type Nested = { key: string; parent: string | undefined; depth: number };

export type FolderRow = Nested & { open: boolean } & (
    | { kind: "heading" }
    | { kind: "group"; group: Group }
    | { kind: "project"; project: Project }
  );

type ShelfRow = Nested & { parent: string } & (
    | { kind: "task"; task: TaskSummary }
    | { kind: "more"; listing: Listing | undefined }
    | { kind: "empty" }
  );

export type Row = FolderRow | ShelfRow;

export type Collapsed = Record<string, true | undefined>;

export function isFolder(row: Row): row is FolderRow {
  return "open" in row;
}

/** The sidebar from top to bottom: groups with their projects and tasks, the other projects, the other tasks. */
export function rowsOf(outline: Outline, shelves: ReadonlyMap<string, Listing>, collapsed: Collapsed): Row[] {
  const rows: Row[] = [];
  // After a reconnect, a task that was moved is in two lists until both have been read again.
  const listed = new Set<string>();
  const folder = (key: string, parent: string | undefined, depth: number): Nested & { open: boolean } => ({
    key,
    parent,
    depth,
    open: !collapsed[key],
  });

  function addTasks(parent: string, depth: number): void {
    const listing = shelves.get(parent);
    for (const task of listing?.tasks ?? []) {
      if (!listed.has(task.id)) rows.push({ kind: "task", key: task.id, parent, depth, task });
      listed.add(task.id);
    }
    const key = `${parent}-end`;
    if (!listing?.tasks || listing.next || listing.error) rows.push({ kind: "more", key, parent, depth, listing });
    else if (rows.at(-1)?.key === parent) rows.push({ kind: "empty", key, parent, depth });
  }

  function addProjects(group: string | null, depth: number): void {
    for (const project of outline.projects.filter((candidate) => candidate.group === group)) {
      rows.push({ kind: "project", project, ...folder(project.id, group ?? PROJECTS, depth) });
      if (!collapsed[project.id]) addTasks(project.id, depth + 1);
    }
  }

  rows.push({ kind: "heading", ...folder(PROJECTS, undefined, 0) });
  if (!collapsed[PROJECTS]) {
    for (const group of outline.groups) {
      rows.push({ kind: "group", group, ...folder(group.id, PROJECTS, 0) });
      if (collapsed[group.id]) continue;
      addProjects(group.id, 1);
      addTasks(group.id, 1);
    }
    addProjects(null, 0);
    if (rows.length === 1) rows.push({ kind: "empty", key: `${PROJECTS}-end`, parent: PROJECTS, depth: 0 });
  }
  rows.push({ kind: "heading", ...folder(LOOSE, undefined, 0) });
  if (!collapsed[LOOSE]) addTasks(LOOSE, 0);
  return rows;
}

/** The keys of the rows that a task folds into. */
export function foldersOf({ project, group }: TaskSummary, outline: Outline): string[] {
  const around = outline.projects.find(({ id }) => id === project)?.group;
  const folders = [project, group, around].filter((key) => typeof key === "string");
  return folders.length > 0 ? [...folders, PROJECTS] : [LOOSE];
}

export function nameOfPlace({ project, group }: TaskSummary, outline: Outline | undefined): string | undefined {
  return (project ? outline?.projects : outline?.groups)?.find(({ id }) => id === (project ?? group))?.name;
}

/** The keys of the rows of `kind` that fold into `parent`, in their order. */
export function childrenOf(rows: Row[], parent: string | undefined, kind: Row["kind"]): string[] {
  return rows.filter((row) => row.parent === parent && row.kind === kind).map(({ key }) => key);
}
