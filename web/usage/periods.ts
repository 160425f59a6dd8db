import { DAY } from "../../protocol/limits.ts";
import type { Days } from "../ui/day-range.tsx";

const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

/** In UTC, as budgets count. `months` is how far that month is from the one of `now`. */
export function startOfMonth(now: number, months: number): number {
  const date = new Date(now);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + months);
}

export const thisMonth = (now: number): Days => ({ from: dayOf(startOfMonth(now, 0)), to: dayOf(now) });

export const lastMonth = (now: number): Days => ({
  from: dayOf(startOfMonth(now, -1)),
  to: dayOf(startOfMonth(now, 0) - DAY),
});

export const pastDays = (now: number, count: number): Days => ({
  from: dayOf(now - (count - 1) * DAY),
  to: dayOf(now),
});

export function everyDay({ from, to }: Days): string[] {
  const first = Date.parse(from);
  return Array.from({ length: (Date.parse(to) - first) / DAY + 1 }, (_, index) => dayOf(first + index * DAY));
}
