import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { GroupChange, NewProject, Outline, ProjectChange } from "../../protocol/projects.ts";

/** The outline is stored, and sent, as one value. */
const OUTLINE_CHARACTERS = 500_000;

export type OutlineCommand = { id: string } & (
  | ({ type: "createProject" } & NewProject)
  | ({ type: "changeProject" } & ProjectChange)
  | { type: "deleteProject" }
  | { type: "createGroup"; name: string }
  | ({ type: "changeGroup" } & GroupChange)
  | { type: "deleteGroup" }
);

type Item = { id: string };

export function find<Found extends Item>(items: Found[], id: string, noun: "project" | "group"): Found {
  const found = items.find((item) => item.id === id);
  if (!found) throw new SlipwayError("not_found", `This team has no ${noun} ${id}.`, "It may have been deleted.");
  return found;
}

export function changeOutline(outline: Outline, command: OutlineCommand): Outline {
  if ("group" in command && command.group) find(outline.groups, command.group, "group");
  const changed = { ...outline, ...changedParts(outline, command) };
  const fits =
    changed.projects.length <= limits.projects &&
    changed.groups.length <= limits.groups &&
    JSON.stringify(changed).length <= OUTLINE_CHARACTERS;
  if (fits) return changed;
  throw new SlipwayError(
    "too_large",
    `A team can have ${limits.projects} projects and ${limits.groups} groups, of ${OUTLINE_CHARACTERS} characters in all.`,
    "Delete some first.",
  );
}

function changedParts({ projects, groups }: Outline, command: OutlineCommand): Partial<Outline> {
  const { id } = command;
  switch (command.type) {
    case "createProject": {
      const { type: _, ...project } = command;
      return { projects: added(projects, project) };
    }
    case "changeProject": {
      const { type: _, after, ...fields } = command;
      return { projects: replaced(projects, { ...find(projects, id, "project"), ...fields }, after, "project") };
    }
    case "deleteProject":
      return { projects: without(projects, find(projects, id, "project")) };
    case "createGroup":
      return { groups: added(groups, { id, name: command.name }) };
    case "changeGroup": {
      const { type: _, after, ...fields } = command;
      return { groups: replaced(groups, { ...find(groups, id, "group"), ...fields }, after, "group") };
    }
    case "deleteGroup":
      return {
        groups: without(groups, find(groups, id, "group")),
        projects: projects.map((project) => (project.group === id ? { ...project, group: null } : project)),
      };
  }
}

/** A repeated request has the same id, and adds nothing. */
function added<Kind extends Item>(items: Kind[], item: Kind): Kind[] {
  return items.some(({ id }) => id === item.id) ? items : [...items, item];
}

function without<Kind extends Item>(items: Kind[], item: Kind): Kind[] {
  return items.filter(({ id }) => id !== item.id);
}

function replaced<Kind extends Item>(
  items: Kind[],
  item: Kind,
  after: string | null | undefined,
  noun: "project" | "group",
): Kind[] {
  if (after === undefined || after === item.id) return items.map((other) => (other.id === item.id ? item : other));
  const others = without(items, item);
  return others.toSpliced(after === null ? 0 : others.indexOf(find(others, after, noun)) + 1, 0, item);
}
