import type { Entry, EntryContent } from "../../protocol/journal.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { Transcript } from "../../protocol/transcript.ts";

/** What happens in a turn, each thing once. An entry that is first seen finished starts and ends all the same. */
export type TurnStep = { type: "task"; task: Task } | ({ type: "started" | "ended"; id: string } & EntryContent);

function isOpen({ body }: Entry): boolean {
  return (body.kind === "item" && body.state === "open") || (body.kind === "check" && body.check.status === "running");
}

/**
 * Turns a journal's successive states into the steps of one turn, up to its `turnEnd`. A reconnect repeats
 * states, and a slow reader skips some; neither repeats or loses a step.
 */
export async function* stepsOf(
  transcripts: AsyncIterable<Transcript<Task>> | Iterable<Transcript<Task>>,
  turn: number,
  uncut: (position: number) => Promise<EntryContent>,
): AsyncGenerator<TurnStep> {
  const reached = new Map<string, "started" | "ended">();
  let task: Task | undefined;
  for await (const { head, entries } of transcripts) {
    if (head !== task) yield { type: "task", task: head };
    task = head;
    const own = entries.filter((entry) => entry.turn === turn);
    const isOver = own.some(({ body }) => body.kind === "turnEnd");
    for (const entry of own) {
      const { id } = entry;
      const before = reached.get(id);
      const now = isOpen(entry) && !isOver ? "started" : "ended";
      if (before === now || before === "ended") continue;
      reached.set(id, now);
      const { text, body } = entry.whole ? await uncut(entry.position) : entry;
      if (!before) yield { type: "started", id, text, body };
      if (now === "ended") yield { type: "ended", id, text, body };
      if (body.kind === "turnEnd") return;
    }
  }
}
