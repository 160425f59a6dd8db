import type { AutomationSpec, Trigger } from "../../protocol/automations.ts";
import { limits } from "../../protocol/limits.ts";
import { t } from "../language/text.ts";
import { wholeNumber } from "../settings/whole-number.ts";
import { cronOf, type Schedule, scheduleOf } from "./schedule.ts";

export type Form = Omit<AutomationSpec, "trigger" | "branch" | "timeoutSeconds" | "runsPerDay"> & {
  kind: AutomationSpec["trigger"]["kind"];
  schedule: Schedule;
  timeZone: string;
  reviewsOnOpening: boolean;
  followUps: string;
  linearTeam: string;
  branch: string;
  minutes: string;
  runsPerDay: string;
};

export type FormProps = { form: Form; edit(change: Partial<Form>): void };

export const LABELS = {
  minutes: t("Time limit in minutes"),
  runsPerDay: t("Most runs a day"),
  followUps: t("Follow-ups on each of its own pull requests"),
};

const MORNINGS = {
  kind: "schedule",
  cron: "0 9 * * 1-5",
  timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
} as const;

export const BLANK: AutomationSpec = {
  name: "",
  trigger: MORNINGS,
  environment: "",
  prompt: "",
  branch: null,
  sandbox: "danger-full-access",
  model: null,
  effort: null,
  timeoutSeconds: 3600,
  runsPerDay: 50,
  delivers: "nothing",
};

export function formOf(spec: AutomationSpec): Form {
  const { name, trigger, environment, prompt, sandbox, model, effort, delivers } = spec;
  const { cron, timeZone } = trigger.kind === "schedule" ? trigger : MORNINGS;
  return {
    ...{ name, environment, prompt, sandbox, model, effort, delivers, timeZone },
    kind: trigger.kind,
    schedule: scheduleOf(cron),
    reviewsOnOpening: trigger.kind === "forge" && trigger.reviewsOnOpening,
    followUps: String(trigger.kind === "forge" ? trigger.followUps : 0),
    linearTeam: (trigger.kind === "linear" && trigger.team) || "",
    branch: spec.branch ?? "",
    minutes: String(Math.ceil(spec.timeoutSeconds / 60)),
    runsPerDay: String(spec.runsPerDay),
  };
}

function triggerOf({ kind, schedule, timeZone, reviewsOnOpening, followUps, linearTeam }: Form): Trigger {
  switch (kind) {
    case "schedule":
      return { kind, cron: cronOf(schedule), timeZone };
    case "webhook":
      return { kind };
    case "forge":
      return { kind, reviewsOnOpening, followUps: wholeNumber(followUps, LABELS.followUps, 0, limits.followUps) };
    case "linear":
      return { kind, team: linearTeam.trim() || null };
  }
}

export function specOf(form: Form): AutomationSpec {
  const { name, environment, prompt, sandbox, model, effort, delivers, branch, minutes, runsPerDay } = form;
  return {
    ...{ name, environment, prompt, sandbox, model, effort, delivers },
    trigger: triggerOf(form),
    branch: branch.trim() || null,
    timeoutSeconds: 60 * wholeNumber(minutes, LABELS.minutes, 1, limits.timeoutSeconds / 60),
    runsPerDay: wholeNumber(runsPerDay, LABELS.runsPerDay, 1, limits.runsPerDay),
  };
}

/** Only what was edited is sent, so that a colleague's change stays, and so does a limit that is no whole minute. */
export function editsOf(before: Form, after: Form): Partial<AutomationSpec> {
  const was: Record<string, unknown> = specOf(before);
  return Object.fromEntries(
    Object.entries(specOf(after)).filter(([part, value]) => JSON.stringify(value) !== JSON.stringify(was[part])),
  );
}
