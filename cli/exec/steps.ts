import { isDeepStrictEqual } from "node:util";
import type { Activity } from "../../protocol/activity.ts";
import type { Entry, EntryContent } from "../../protocol/journal.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { Transcript } from "../../protocol/transcript.ts";

/** What happens in a turn, each thing once. An entry that is first seen finished starts and ends all the same. */
export type TurnStep =
  | { type: "task"; task: Task }
  | { type: "planned"; steps: Activity["steps"] }
  | ({ type: "started" | "ended"; id: string } & EntryContent);

function isOpen({ body }: Entry): boolean {
  if (body.kind === "request") return body.state.status === "pending";
  return (body.kind === "item" && body.state === "open") || ("check" in body && body.check.status === "running");
}

function planIn({ body }: EntryContent): Activity["steps"] {
  const steps: unknown = body.kind === "item" && body.item.steps;
  return (Array.isArray(steps) ? steps : []).map((given: unknown) => {
    const { step, status }: Record<string, unknown> = Object(given);
    return { step: String(step), status: String(status) };
  });
}

/**
 * Turns a journal's successive states into the steps of one turn, up to its `turnEnd`. A reconnect repeats
 * states, and a slow reader skips some; neither repeats or loses an entry.
 */
export async function* stepsOf(
  transcripts: AsyncIterable<Transcript<Task>> | Iterable<Transcript<Task>>,
  turn: number,
  uncut: (position: number) => Promise<EntryContent>,
): AsyncGenerator<TurnStep> {
  const whole = (entry: Entry): EntryContent | Promise<EntryContent> => (entry.whole ? uncut(entry.position) : entry);
  const reached = new Map<string, "started" | "ended">();
  let task: Task | undefined;
  let plan: Entry | undefined;
  for await (const { head, entries } of transcripts) {
    if (head !== task) yield { type: "task", task: head };
    task = head;
    const own = entries.filter((entry) => entry.turn === turn);
    const isOver = own.some(({ body }) => body.kind === "turnEnd");
    for (const entry of own) {
      // A turn has one entry for its plan, which every update rewrites.
      if (entry.body.kind === "item" && entry.body.item.type === "todoList") {
        if (!isDeepStrictEqual(entry, plan)) yield { type: "planned", steps: planIn(await whole(entry)) };
        plan = entry;
        continue;
      }
      const { id } = entry;
      const before = reached.get(id);
      const now = isOpen(entry) && !isOver ? "started" : "ended";
      if (before === now || before === "ended") continue;
      reached.set(id, now);
      const { text, body } = await whole(entry);
      if (!before) yield { type: "started", id, text, body };
      if (now === "ended") yield { type: "ended", id, text, body };
      if (body.kind === "turnEnd") return;
    }
  }
}
