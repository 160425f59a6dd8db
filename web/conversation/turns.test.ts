import { expect, test } from "vitest";
import type { Entry, EntryBody } from "../../protocol/journal.ts";
import { defaultSettings } from "../../protocol/presets.ts";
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
    total: null,
    settings: defaultSettings,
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

test("steers, plans and people's decisions stay in view, and the automatic reviewer's approvals fold", () => {
  const author = { id: "owner", name: "Owner" };
  const steer = entry("steer", { kind: "message", action: "steer", message: "m", attachments: [], author, at: 0 });
  const approval = (by: string): Entry => {
    const choice = { id: "accept", label: "Approve", accepts: true };
    return entry(by, {
      kind: "request",
      request: { id: by, type: "command", title: "Run this command?", fields: [], choices: [choice] },
      state: { status: "answered", by: { id: by, name: by }, at: 0, choice, values: {} },
    });
  };
  expect(layOut(approval("codex"), steer, approval("owner"), item("plan", "plan"), end)).toEqual({
    progress: ["codex"],
    result: ["steer", "owner", "plan"],
  });
});
