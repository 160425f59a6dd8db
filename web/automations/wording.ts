import type { Automation, Run, Trigger } from "../../protocol/automations.ts";
import { bareUrl } from "../../protocol/repositories.ts";
import { language } from "../language/language.ts";
import { t } from "../language/text.ts";
import type { Status } from "../ui/status.tsx";
import { scheduleOf } from "./schedule.ts";

export const RUN_STATUSES: Record<Run["status"], Status> = {
  waiting: { tone: "pending", label: t("Waiting @run") },
  running: { tone: "active", label: t("Running") },
  succeeded: { tone: "good", label: t("Succeeded") },
  failed: { tone: "bad", label: t("Failed") },
  skipped: { tone: "stopped", label: t("Skipped") },
  cancelled: { tone: "stopped", label: t("Cancelled") },
  refused: { tone: "stopped", label: t("Refused @run") },
};

const WEEKDAY = new Intl.DateTimeFormat(language, { weekday: "long", timeZone: "UTC" });

/** 1 January 2023 was a Sunday, which cron counts as 0. */
export const weekdayName = (weekday: string): string => WEEKDAY.format(Date.UTC(2023, 0, 1 + Number(weekday)));

export function describeTrigger({ trigger, repository }: Automation): string {
  switch (trigger.kind) {
    case "schedule":
      return describeSchedule(trigger);
    case "webhook":
      return t("When its webhook is called");
    case "forge":
      return [
        t("When it is mentioned in {repository}", { repository: bareUrl(repository ?? "").replace(/^.*?\/\//, "") }),
        ...(trigger.reviewsOnOpening ? [t("reviews new pull requests")] : []),
        ...(trigger.followUps > 0 ? [t("follows up once|follows up {count} times", { count: trigger.followUps })] : []),
      ].join(" · ");
    case "linear":
      return trigger.team
        ? t("When it is asked in Linear's team {key}", { key: trigger.team })
        : t("When it is asked in Linear");
  }
}

function describeSchedule(trigger: Trigger & { kind: "schedule" }): string {
  const { repeat, minute, time, weekday, cron } = scheduleOf(trigger.cron);
  const zone = trigger.timeZone;
  switch (repeat) {
    case "hourly":
      return t("Every hour at minute {minute} ({zone})", { minute, zone });
    case "daily":
      return t("Every day at {time} ({zone})", { time, zone });
    case "weekdays":
      return t("Monday to Friday at {time} ({zone})", { time, zone });
    case "weekly":
      return t("Every {day} at {time} ({zone})", { day: weekdayName(weekday), time, zone });
    case "cron":
      return t("On the schedule {cron} ({zone})", { cron, zone });
  }
}
