import { type Command, Option } from "commander";
import type { Group, Outline, Project } from "../protocol/projects.ts";
import type { Connection } from "./connection.ts";
import { notEmpty } from "./flags.ts";
import { findNamed } from "./names.ts";

/** Names or ids. False is the `--no-` form of a flag. */
export type PlaceFlags = { project?: string | false; group?: string | false };
export type Places = { project?: string | null; group?: string | null };
export type OrderFlags = { after?: string; first?: boolean };

export function readOutline(edge: Connection): Promise<Outline> {
  return edge.call("GET /teams/:team/projects", { team: edge.team });
}

export const findProject = (outline: Outline, given: string): Project => findNamed("project", outline.projects, given);
export const findGroup = (outline: Outline, given: string): Group => findNamed("group", outline.groups, given);

export function findPlaces(outline: Outline, { project, group }: PlaceFlags): Places {
  return {
    project: project === false ? null : project && findProject(outline, project).id,
    group: group === false ? null : group && findGroup(outline, group).id,
  };
}

/** Where a task or a project is, in words. */
export function placeOf({ projects, groups }: Outline, places: Places): string {
  const project = projects.find(({ id }) => id === places.project);
  const group = groups.find(({ id }) => id === places.group);
  if (project) return `the project "${project.name}"`;
  return group ? `the group "${group.name}"` : "no project or group";
}

export function withOrderFlags(command: Command, kind: string): Command {
  return command
    .option(`--after <${kind}>`, `behind this ${kind}`, notEmpty)
    .addOption(new Option("--first", "to the front").conflicts("after"));
}

export function afterOf({ after, first }: OrderFlags, idOf: (given: string) => string): string | null | undefined {
  return first ? null : after && idOf(after);
}
