import { type Command, Option } from "commander";
import { SlipwayError } from "../protocol/errors.ts";
import type { Group, Outline, Project } from "../protocol/projects.ts";
import type { Connection } from "./connection.ts";
import { notEmpty, wrongUsage } from "./flags.ts";

/** Names or ids. False is the `--no-` form of a flag. */
export type PlaceFlags = { project?: string | false; group?: string | false };
export type Places = { project?: string | null; group?: string | null };
export type OrderFlags = { after?: string; first?: boolean };

export function readOutline(edge: Connection): Promise<Outline> {
  return edge.call("GET /teams/:team/projects", { team: edge.team });
}

const folded = (name: string): string => name.trim().normalize().toLowerCase();

/** By id, else by name as it is written, else by name in any case. */
function find<Named extends Group>(kind: "project" | "group", all: Named[], given: string): Named {
  const [match, ...others] =
    [
      all.filter(({ id }) => id === given),
      all.filter(({ name }) => name === given),
      all.filter(({ name }) => folded(name) === folded(given)),
    ].find((matches) => matches.length > 0) ?? [];
  if (!match)
    throw new SlipwayError("not_found", `There is no ${kind} "${given}".`, `\`slipway ${kind} list\` shows them.`);
  if (others.length === 0) return match;
  const ids = [match, ...others].map(({ id }) => id);
  throw wrongUsage(`${ids.length} ${kind}s are named "${given}".`, `Name one by its id: ${ids.join(" or ")}.`);
}

export const findProject = (outline: Outline, given: string): Project => find("project", outline.projects, given);
export const findGroup = (outline: Outline, given: string): Group => find("group", outline.groups, given);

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
