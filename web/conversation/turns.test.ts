import { expect, test } from "vitest";
import type { Entry, EntryBody } from "../../protocol/journal.ts";
import { layOutTurn } from "./turns.ts";

const entry = (text: string, body: EntryBody): Entry => ({ id: text, turn: 1, position: 1, text, body });

const item = (text: string, type: string, phase?: string): Entry =>
  entry(text, { kind: "item", state: "done", item: { type, id: text, phase } });

const end = entry("", {
  kind: "turnEnd",
  turn: {
    number: 1,
    status: "completed",
    problem: null,
    changes: null,
    checks: [],
    usage: null,
    startedAt: 0,
    endedAt: 1,
  },
});

function layOut(...entries: Entry[]): { progress: string[]; result: string[] } {
  const { progress, result } = layOutTurn(entries);
  return { progress: progress.map(({ text }) => text), result: result.map(({ text }) => text) };
}

test("a running turn is all progress", () => {
  expect(layOut(item("hello", "agentMessage"))).toEqual({ progress: ["hello"], result: [] });
});

test("a finished turn keeps its warnings and its last message in view, and folds the rest", () => {
  const blocked = entry("blocked", { kind: "notice", level: "warning" });
  const steps = [item("looking", "agentMessage"), item("", "reasoning"), blocked, item("new", "fromTheFuture")];
  expect(layOut(...steps, item("done", "agentMessage"), end)).toEqual({
    progress: ["looking", "new"],
    result: ["blocked", "done"],
  });
});

test("a message that the model marked as its answer is the answer, wherever it stands", () => {
  const messages = [item("answer", "agentMessage", "final_answer"), item("aside", "agentMessage", "commentary")];
  expect(layOut(...messages, end)).toEqual({ progress: ["aside"], result: ["answer"] });
});
