import type { Automation, Run, Trigger } from "../../protocol/automations.ts";
import { ago, duration, moment, oneLine, table } from "../terminal.ts";

const DELIVERIES = { nothing: "nothing", branch: "a branch", draft: "a draft pull request", ready: "a pull request" };

function describeTrigger(trigger: Trigger): string {
  switch (trigger.kind) {
    case "schedule":
      return `${trigger.cron} (${trigger.timeZone})`;
    case "webhook":
      return "webhook";
    case "forge":
      return `forge${trigger.reviewsOnOpening ? ", reviews on opening" : ""}${trigger.followUps > 0 ? `, follow-ups: ${trigger.followUps}` : ""}`;
    case "linear":
      return trigger.team ? `Linear (${trigger.team})` : "Linear";
  }
}

const describeLastRun = ({ lastRun }: Automation): string =>
  lastRun?.startedAt ? `${lastRun.status}, ${ago(lastRun.startedAt)}` : "none";

function describeState({ pause, waiting, waitsUntil }: Automation): string {
  const state = pause ? `paused${pause.problem ? " after failures" : ""}` : "on";
  return waiting > 0 ? `${state}, ${waiting} waiting${waitsUntil ? ` until ${moment(waitsUntil)}` : ""}` : state;
}

export function automationTable(automations: Automation[]): string {
  const rows = automations.map((each) => {
    const { id, name, trigger, environment, nextRuns } = each;
    const next = nextRuns.slice(0, 1).map(moment).join();
    return [id, name, describeTrigger(trigger), environment, describeState(each), next, describeLastRun(each)];
  });
  return table([["ID", "NAME", "TRIGGER", "ENVIRONMENT", "STATE", "NEXT RUN", "LAST RUN"], ...rows]);
}

export function describeAutomation(automation: Automation): string {
  const { id, name, trigger, url, nextRuns, pause, owner, environment, branch, sandbox, model, effort } = automation;
  const rows = [
    ["Automation", `${name} (${id})`],
    ["State", describeState(automation)],
    ["Cause", pause?.problem?.message],
    ["Trigger", describeTrigger(trigger)],
    ["Repository", automation.repository],
    ["URL", url],
    ["Next runs", nextRuns.map(moment).join(", ")],
    ["Last run", describeLastRun(automation)],
    ["Owner", owner.name],
    ["Environment", branch ? `${environment}, from ${branch}` : environment],
    ["Settings", [sandbox, model, effort].filter(Boolean).join(", ")],
    ["Limits", `${duration(automation.timeoutSeconds * 1000)} a run, ${automation.runsPerDay} runs a day`],
    ["Delivers", DELIVERIES[automation.delivers]],
  ];
  return `${table(rows.flatMap(([label, value]) => (label && value ? [[label, value]] : [])))}\n\n${automation.prompt}`.trimEnd();
}

export function runTable(runs: Run[]): string {
  const rows = runs.map(({ createdAt, cause, source, status, task, problem, pull }) => [
    moment(createdAt),
    source ? `${cause}${source.by ? ` by ${source.by}` : ""}: ${oneLine(source.title, 40)}` : cause,
    status,
    task ?? "",
    problem?.message ?? pull?.url ?? "",
  ]);
  return table([["TIME", "CAUSE", "STATUS", "TASK", "RESULT"], ...rows]);
}
