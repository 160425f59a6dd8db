import type { Delivery } from "../../../protocol/delivery.ts";
import { SlipwayError } from "../../../protocol/errors.ts";
import { resolveConflictPrompt } from "../../../protocol/follow-ups.ts";
import { limits } from "../../../protocol/limits.ts";
import { sample } from "../../../protocol/sample.ts";
import type { Facts } from "../../work/machine.ts";
import { type DeliveryEvent, type Draft, openingId, type Sender, type TaskCommand, type TaskState } from "./state.ts";
import { messageFrom, requireIdle, startTurn } from "./turns.ts";
import { requireChangeable } from "./visits.ts";

export function goalOf({ task }: TaskState, entry: Facts["entry"]): string {
  const goal = task.delivery?.goal ?? task.goal?.objective ?? entry(openingId(1))?.text ?? "";
  return goal.slice(0, limits.descriptionCharacters).toWellFormed();
}

export function deliver(draft: Draft, command: TaskCommand & { type: "deliver" }): void {
  const { state, task, now } = draft;
  const {
    type: _,
    isLimited: __,
    author,
    address = null,
    goal = goalOf(state, draft.entry),
    leaveOut = task.delivery?.leaveOut ?? [],
    ...request
  } = command;
  if (task.delivery && state.shipment) {
    // A second tap asks for what is happening anyway.
    const asked = (...parts: [object, string, string[]]): string =>
      JSON.stringify(parts, (key, value) => (["id", "address", "askedBy", "link"].includes(key) ? undefined : value));
    if (
      asked({ ...request, author }, goal, leaveOut) ===
      asked(state.shipment, task.delivery.goal, task.delivery.leaveOut)
    )
      return;
    throw new SlipwayError("wrong_state", `${task.delivery.by.name} is delivering this task.`, "Wait for that to end.");
  }
  requireChangeable(state);
  if (state.build.untrusted)
    throw new SlipwayError("forbidden", "A task with code from a fork is never pushed.", "Download the patch instead.");
  requireIdle(draft);
  if (state.build.spec.repositories.every(({ url }) => url === sample.repositoryUrl))
    throw new SlipwayError(
      "wrong_state",
      "This task's environment has no remote to push to.",
      "Download the patch instead.",
    );
  state.shipment = { ...request, author, askedBy: state.askedBy ?? task.createdBy, address };
  task.delivery = {
    tree: null,
    repositories: [],
    ...task.delivery,
    status: "pushing",
    problem: null,
    by: author,
    at: now,
    leaveOut,
    goal,
  };
}

export function notePushed({ state, task }: Draft, { tree, repositories }: DeliveryEvent & { type: "pushed" }): void {
  if (!task.delivery) return;
  const known = new Map(task.delivery.repositories.map((each) => [each.name, each]));
  for (const each of repositories) known.set(each.name, { pull: null, ...known.get(each.name), ...each });
  task.delivery = { ...task.delivery, status: "opening", tree, repositories: [...known.values()] };
  task.standing &&= { ...task.standing, hasMoved: false };
  state.movedPulls = undefined;
}

export function notePull(
  { state, task }: Draft,
  { repository, pull, head }: DeliveryEvent & { type: "pullSeen" },
): void {
  const own = task.delivery?.repositories.find(({ name }) => name === repository);
  // An answer about an older pull request may come late.
  if (!own || pull.number < (own.pull?.number ?? 0)) return;
  own.pull = pull;
  if (head === undefined) return;
  const others = state.movedPulls?.filter((name) => name !== repository) ?? [];
  state.movedPulls = head === own.commit ? others : [...others, repository].sort();
}

export function endDelivery({ state, task }: Draft, { problem }: DeliveryEvent & { type: "deliveryEnded" }): void {
  state.shipment = undefined;
  task.delivery &&= { ...task.delivery, status: problem ? "failed" : "delivered", problem };
}

/** A branch that is deleted after its merge has not moved on. */
export function deliveryOf({ task: { delivery, tree, standing }, movedPulls = [] }: TaskState): Delivery | null {
  if (delivery?.status !== "delivered") return delivery;
  const isMerged = delivery.repositories.every(({ pull }) => pull?.state === "merged");
  const hasMoved = standing?.hasMoved || movedPulls.length > 0;
  return delivery.tree !== tree || (hasMoved && !isMerged) ? { ...delivery, status: "outdated" } : delivery;
}

export function resolveConflicts(draft: Draft, sender: Sender): void {
  const { state, task } = draft;
  if (task.conflicts.length === 0)
    throw new SlipwayError(
      "wrong_state",
      "Nothing that others pushed conflicts with this task.",
      "Send a message instead.",
    );
  if (task.settings.plan)
    throw new SlipwayError("wrong_state", "In plan mode Codex cannot change files.", "Leave plan mode first.");
  startTurn(draft, { action: "prompt", message: messageFrom(draft, sender, resolveConflictPrompt(task.conflicts)) });
  state.resolvingTurn = task.turn.number;
}
