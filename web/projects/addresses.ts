import { outline } from "../sync/team.ts";

/** The composer for a task in the project or group that has this id, or else in neither. */
export function newTaskHref(place: string | undefined): string {
  const { projects = [], groups = [] } = outline.get() ?? {};
  if (projects.some(({ id }) => id === place)) return `/new?project=${place}`;
  return groups.some(({ id }) => id === place) ? `/new?group=${place}` : "/new";
}
