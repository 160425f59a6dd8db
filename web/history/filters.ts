import type { ListFilter } from "../sync/live-list.ts";

const DAY = 24 * 60 * 60 * 1000;

/** The filters as they stand in the address. */
export const NO_FILTERS = { title: "", state: "", person: "", environment: "", in: "", archived: "", within: "" };
export type Filters = typeof NO_FILTERS;

const STATES = ["active", "waiting", "completed", "failed", "interrupted"] as const;
const PERIODS = new Map([
  ["day", DAY],
  ["week", 7 * DAY],
  ["month", 30 * DAY],
]);

/** What to ask the API for. History shows archived tasks unless it is told not to. */
export function listFilterOf(filters: Filters, now: number): ListFilter {
  const period = PERIODS.get(filters.within);
  return {
    title: filters.title.trim() || undefined,
    state: STATES.find((state) => state === filters.state),
    person: filters.person || undefined,
    environment: filters.environment || undefined,
    in: filters.in || undefined,
    archived: filters.archived === "true" || filters.archived === "false" ? filters.archived : "any",
    since: period && now - period,
  };
}
