import type { Activity, Goal } from "../../protocol/activity.ts";
import { count, duration, oneLine, table } from "../terminal.ts";

const GOAL_STATES: Record<Goal["status"], string> = {
  active: "active",
  paused: "paused",
  blocked: "blocked",
  usageLimited: "held by a usage limit",
  budgetLimited: "out of budget",
  complete: "complete",
};

const STEP_MARKS: Record<string, string> = { completed: "x", inProgress: ">" };

export function describeGoal({ objective, status, tokenBudget, tokensUsed, timeUsedSeconds }: Goal): string {
  const tokens =
    tokenBudget === null ? `${count(tokensUsed)}, no budget` : `${count(tokensUsed)} of ${count(tokenBudget)}`;
  const facts = table([
    ["Status", GOAL_STATES[status]],
    ["Tokens", tokens],
    ["Time", duration(timeUsedSeconds * 1000)],
  ]);
  return `${objective}\n${facts}`;
}

export function describeSteps(steps: Activity["steps"]): string {
  return steps.map(({ step, status }) => `[${STEP_MARKS[status] ?? " "}] ${oneLine(step)}`).join("\n");
}

export function describeContext({ tokens, window }: NonNullable<Activity["context"]>): string {
  if (!window) return `${count(tokens)} tokens`;
  return `${count(tokens)} of ${count(window)} tokens (${Math.round((100 * tokens) / window)}%)`;
}

export function agentTable(agents: Activity["agents"]): string {
  const rows = agents.map(({ name, status, message }) => [name, status, oneLine(message ?? "", 80)]);
  return table([["NAME", "STATUS", "MESSAGE"], ...rows]);
}

export function terminalTable(terminals: Activity["terminals"]): string {
  return table([["ID", "COMMAND"], ...terminals.map(({ id, command }) => [id, oneLine(command)])]);
}
