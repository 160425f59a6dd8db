import { type ReactNode, useSyncExternalStore } from "react";
import { language, locale } from "../language/language.ts";
import { t } from "../language/text.ts";
import { createStore } from "../sync/store.ts";
import { duration } from "./quantities.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const UNITS = [
  { name: "day", length: DAY, brief: "{count}d" },
  { name: "hour", length: HOUR, brief: "{count}h" },
  { name: "minute", length: MINUTE, brief: "{count}m" },
] as const;

const DATE = new Intl.DateTimeFormat(language, { month: "short", day: "numeric" });
const DATE_AND_TIME = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });
const RELATIVE = new Intl.RelativeTimeFormat(language, { style: "narrow" });

export function dateAndTime(time: number): string {
  return DATE_AND_TIME.format(time);
}

const clock = createStore(Date.now());
setInterval(() => clock.set(Date.now()), 1000);

/** Renders again only when the text changes. */
function useClockText(text: (now: number) => string): string {
  return useSyncExternalStore(clock.subscribe, () => text(clock.get()));
}

function age(time: number, now: number, brief: boolean): string {
  const passed = now - time;
  const unit = UNITS.find(({ length }) => passed >= length);
  if (!unit) return brief ? t("now") : t("just now");
  if (passed >= 7 * DAY) return DATE.format(time);
  const count = Math.floor(passed / unit.length);
  return brief ? t(unit.brief, { count }) : RELATIVE.format(-count, unit.name);
}

export function Ago({ time, brief = false }: { time: number; brief?: boolean }): ReactNode {
  const text = useClockText((now) => age(time, now, brief));
  return (
    <time dateTime={new Date(time).toISOString()} title={dateAndTime(time)} className="whitespace-nowrap">
      {text}
    </time>
  );
}

/** A time to come, and how far off it is. */
export function Due({ time }: { time: number }): ReactNode {
  const left = useClockText((now) =>
    time - now < 1000 ? t("any moment now") : t("in {duration}", { duration: duration(time - now) }),
  );
  return (
    <time dateTime={new Date(time).toISOString()} className="tabular-nums">
      {left} ({dateAndTime(time)})
    </time>
  );
}

export function Elapsed({ since }: { since: number }): ReactNode {
  const text = useClockText((now) => (now - since < 1000 ? "" : duration(now - since)));
  return <span className="tabular-nums">{text}</span>;
}
