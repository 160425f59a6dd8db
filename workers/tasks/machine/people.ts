import { SlipwayError } from "../../../protocol/errors.ts";
import type { Call } from "../../../protocol/inbox.ts";
import { type Person, SLIPWAY } from "../../../protocol/values.ts";
import { touch } from "./attention.ts";
import type { Draft, Sender } from "./state.ts";

const TRACES = "Its terminals were closed and its sandbox restarts, but its files stay as they are.";

export function follow({ state }: Draft, { id }: Person): void {
  if (!state.followers.includes(id)) state.followers.push(id);
}

function notice({ task, entries }: Draft, { id }: Sender, text: string): void {
  entries.push({ id: `people-${id}`, turn: task.turn.number, text, body: { kind: "notice", level: "info" } });
}

/** Puts the task into somebody's inbox. */
export function call(draft: Draft, person: Person, kind: Call["kind"], by: Person): void {
  const { state, task, now } = draft;
  if (!task.shared && person.id !== task.owner.id)
    throw new SlipwayError("wrong_state", `This task is private, so ${person.name} cannot see it.`, "Share it first.");
  follow(draft, person);
  if (person.id === by.id) return;
  touch(task, now);
  state.calls[person.id] = { kind, by, since: task.updatedAt };
}

/** Once a turn, however often it is asked for. */
export function warn(draft: Draft, person: Person, text: string): void {
  const { task, entries, entry } = draft;
  const id = `warning-${task.turn.number}`;
  if (entry(id)) return;
  entries.push({ id, turn: task.turn.number, text, body: { kind: "notice", level: "warning" } });
  if (task.shared || person.id === task.owner.id) call(draft, person, "mentioned", SLIPWAY);
}

export function assign(draft: Draft, sender: Sender, person: Person | null): void {
  const { state, task } = draft;
  const before = task.assignee;
  if (person?.id === before?.id) return;
  if (before && state.calls[before.id]?.kind === "assigned") delete state.calls[before.id];
  if (person) call(draft, person, "assigned", sender.author);
  task.assignee = person;
  notice(draft, sender, `${sender.author.name} assigned this task to ${person?.name ?? "nobody"}.`);
}

export function share(draft: Draft, sender: Sender, shared: boolean): void {
  const { state, task } = draft;
  const { author } = sender;
  if (author.id !== task.owner.id)
    throw new SlipwayError(
      "forbidden",
      `Only its owner, ${task.owner.name}, decides who sees this task.`,
      "Take it over first.",
    );
  if (shared === task.shared) return;
  task.shared = shared;
  if (shared) {
    state.handovers += 1;
    notice(draft, sender, `${author.name} shared this task with the team. ${TRACES}`);
    return;
  }
  Object.assign(state, { followers: [author.id], calls: {}, wasShared: true });
  task.assignee = null;
  actAs(draft, author);
  notice(draft, sender, `${author.name} made this task private.`);
}

export function takeOver(draft: Draft, sender: Sender): void {
  const { state, task } = draft;
  const { author } = sender;
  actAs(draft, author);
  if (author.id === task.owner.id) return;
  state.handovers += 1;
  notice(draft, sender, `${author.name} took this task over from ${task.owner.name}. ${TRACES}`);
  task.owner = author;
  follow(draft, author);
}

/** From here on, what the task does by itself counts as this person's. */
function actAs({ state }: Draft, person: Person): void {
  Object.assign(state, { turnBy: person, goalBy: person, isJoint: false });
}
