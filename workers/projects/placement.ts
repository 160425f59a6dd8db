import { generateKeyBetween } from "fractional-indexing";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Outline } from "../../protocol/projects.ts";
import type { Task, TaskChange } from "../../protocol/tasks.ts";
import { find } from "./outline.ts";

export type Place = Pick<Task, "project" | "group">;
export type Move = Pick<TaskChange, "project" | "group" | "after">;

/** `directory` and `environment` are the project's defaults. */
export type Placement = Place & { rank: string; directory: string; environment: string | null };

export const NO_PLACE = "none";

export const placeId = ({ project, group }: Place): string => project ?? group ?? NO_PLACE;

/** Above every rank made before. To the library, `m` announces a whole number of 13 digits. */
export const topRank = (now: number): string => `m${now}`;

export const rankBetween = (upper: string, lower: string | undefined): string => generateKeyBetween(lower, upper);

/** Where a move leaves a task that is now at `from`. */
export function destinationOf(outline: Outline, from: Place, move: Move): Omit<Placement, "rank"> {
  if (move.project && move.group)
    throw new SlipwayError(
      "invalid_request",
      "A task is in a project or in a group, not in both.",
      "Put its project into the group instead.",
    );
  const { project = move.group ? null : from.project, group = move.project ? null : from.group } = move;
  if (group) find(outline.groups, group, "group");
  const defaults = project ? find(outline.projects, project, "project") : undefined;
  return { project, group, directory: defaults?.directories[0] ?? ".", environment: defaults?.environment ?? null };
}
