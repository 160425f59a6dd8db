import type { GoalChange, NewGoal } from "../../../protocol/activity.ts";
import { SlipwayError } from "../../../protocol/errors.ts";
import type { Report } from "../../../protocol/link.ts";
import type { Draft, Sender } from "./state.ts";
import { callOffResumption, messageFrom, startTurn } from "./turns.ts";

export function setGoal(draft: Draft, sender: Sender, { objective, tokenBudget }: NewGoal): void {
  draft.task.goal = { id: sender.id, objective, tokenBudget, status: "active", tokensUsed: 0, timeUsedSeconds: 0 };
  goalChanged(draft, sender);
}

export function changeGoal(draft: Draft, sender: Sender, change: GoalChange): void {
  const { goal } = draft.task;
  if (!goal) throw new SlipwayError("wrong_state", "This task has no goal.", "Set one first.");
  if (change.tokenBudget !== undefined) goal.tokenBudget = change.tokenBudget;
  if (change.status === "active" && goal.tokenBudget !== null && goal.tokensUsed >= goal.tokenBudget) {
    throw new SlipwayError(
      "wrong_state",
      `The goal has used ${goal.tokensUsed} tokens of its budget of ${goal.tokenBudget}.`,
      "Raise the budget to go on.",
    );
  }
  if (change.status === undefined && goal.status !== "active") return;
  goal.status = change.status ?? goal.status;
  goalChanged(draft, sender);
}

export function clearGoal(draft: Draft, sender: Sender): void {
  draft.task.goal = null;
  goalChanged(draft, sender);
}

export function noteProgress(
  { state, task }: Draft,
  { revision, goal }: Extract<Report, { type: "goalProgress" }>,
): void {
  if (task.goal?.id !== goal.id) {
    // The model can set a goal itself when it is asked to. A person's change meanwhile wins.
    if (revision === state.goalRevision) task.goal = goal;
    return;
  }
  const status = revision === state.goalRevision ? goal.status : task.goal.status;
  // Codex gives a goal up like this when its turn fails, and Continue should take it up again.
  if (task.goal.status === "active" && (status === "blocked" || status === "usageLimited")) state.goalHeld = true;
  task.goal = { ...task.goal, status, tokensUsed: goal.tokensUsed, timeUsedSeconds: goal.timeUsedSeconds };
}

/** Codex does not pursue a goal in plan mode. */
export function refuseGoalInPlanMode({ task }: Draft): void {
  if (task.goal?.status !== "active" || !task.settings.plan) return;
  throw new SlipwayError(
    "wrong_state",
    "A goal cannot be pursued in plan mode.",
    "Leave plan mode, or pause the goal.",
  );
}

function goalChanged(draft: Draft, sender: Sender): void {
  const { state, task } = draft;
  refuseGoalInPlanMode(draft);
  state.goalRevision += 1;
  state.goalHeld = false;
  if (task.goal?.status === "active") {
    state.goalBy = sender.author;
    state.isJoint ||= sender.author.id !== state.turnBy.id;
  }
  if (task.pause && task.goal?.status !== "active") callOffResumption(draft);
  if (task.status === "idle" && task.goal?.status === "active") {
    startTurn(draft, { action: "goal", message: messageFrom(draft, sender, task.goal.objective) });
  }
}
