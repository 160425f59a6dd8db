import { type ReactNode, useSyncExternalStore } from "react";
import { createStore } from "../sync/store.ts";
import { duration } from "./quantities.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const DATE = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });
const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const clock = createStore(Date.now());
setInterval(() => clock.set(Date.now()), 1000);

/** Renders again only when the text changes. */
function useClockText(text: (now: number) => string): string {
  return useSyncExternalStore(clock.subscribe, () => text(clock.get()));
}

function age(time: number, now: number, brief: boolean): string {
  const passed = now - time;
  const suffix = brief ? "" : " ago";
  if (passed < MINUTE) return brief ? "now" : "just now";
  if (passed < HOUR) return `${Math.floor(passed / MINUTE)}m${suffix}`;
  if (passed < DAY) return `${Math.floor(passed / HOUR)}h${suffix}`;
  return passed < 7 * DAY ? `${Math.floor(passed / DAY)}d${suffix}` : DATE.format(time);
}

export function Ago({ time, brief = false }: { time: number; brief?: boolean }): ReactNode {
  const text = useClockText((now) => age(time, now, brief));
  return (
    <time dateTime={new Date(time).toISOString()} title={DATE_AND_TIME.format(time)} className="whitespace-nowrap">
      {text}
    </time>
  );
}

/** A time to come, and how far off it is. */
export function Due({ time }: { time: number }): ReactNode {
  const left = useClockText((now) => (time - now < 1000 ? "any moment now" : `in ${duration(time - now)}`));
  return (
    <time dateTime={new Date(time).toISOString()} className="tabular-nums">
      {left} ({DATE_AND_TIME.format(time)})
    </time>
  );
}

export function Elapsed({ since }: { since: number }): ReactNode {
  const text = useClockText((now) => (now - since < 1000 ? "" : duration(now - since)));
  return <span className="tabular-nums">{text}</span>;
}
