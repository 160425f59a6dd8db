import { expect, test } from "vitest";
import { transcriptName, transcriptOf } from "./transcript-document.ts";

const author = { id: "owner", name: "Owner" };
const task = {
  id: "abc",
  title: "Fix *the* build",
  status: "idle",
  environment: "app",
  build: 2,
  branch: "slipway/abc",
  workingDirectory: "/workspace/app",
  turn: { number: 1 },
  createdBy: author,
  createdAt: 0,
};
const prompt = { kind: "message", action: "prompt", author, at: 0, attachments: [] };
const item = (fields, state = "done") => ({ kind: "item", item: { id: "i", ...fields }, state });
const end = (turn) => ({ kind: "turnEnd", turn: { status: "completed", startedAt: 0, endedAt: 61_000, ...turn } });

async function render(bodies, changes = {}) {
  const history = {
    entries: bodies.map(([body, text = "", whole]) => ({ turn: 1, body, text, whole })),
    uncut: async (entry) => (entry.whole ? { ...entry, text: entry.whole } : entry),
    files: async ({ list }) => list,
  };
  return (await Array.fromAsync(transcriptOf({ ...task, ...changes }, history, 0))).join("");
}

test("a turn reads: prompt, progress, answer, changed files, checks, outcome", async () => {
  const references = [
    { kind: "file", path: "a.ts" },
    { kind: "skill", name: "review" },
  ];
  const request = { title: "Run this command?", code: "make", fields: [] };
  const state = { status: "answered", by: author, at: 0, choice: { label: "Approve" }, values: {} };
  const list = [{ path: "a.ts", status: "modified", additions: 1, deletions: 2 }];
  const markdown = await render([
    [{ ...prompt, attachments: [{ name: "log.txt", bytes: 1200 }], references }, "Fix it"],
    [item({ type: "agentMessage" }), "Looking."],
    [{ kind: "request", request, state }],
    [item({ type: "commandExecution", command: "make", exitCode: 2 }), "cut", "\x1b[31mwhole\x1b[0m"],
    [item({ type: "agentMessage" }), "Fixed:\n```ts\nlet a"],
    [{ kind: "check", check: { command: "npm test", status: "passed", exitCode: 0 } }, "ok"],
    [end({ changes: { list } })],
  ]);
  expect(markdown.trimEnd().split("\n\n")).toEqual([
    "# Fix \\*the\\* build",
    expect.stringContaining("- Environment: app, build 2\n- Branch: `slipway/abc`"),
    "## Turn 1",
    "### Prompt",
    "**Owner** wrote (1970-01-01 00:00 UTC)",
    "> Fix it",
    "- Attachment: `log.txt` (1,200 bytes)\n- File: `a.ts`\n- Skill: `review`",
    "### Progress",
    "Looking.",
    "**Codex asked:** Run this command?",
    "```text\nmake\n```",
    "**Owner** chose “Approve” (1970-01-01 00:00 UTC).",
    "**Command**",
    "```sh\nmake\n```",
    "```text\nwhole\n```",
    "Exit status 2.",
    "### Answer",
    "Fixed:\n```ts\nlet a\n```",
    "### Changed files",
    "- `a.ts`: modified, +1 −2",
    "### Checks",
    "**Check passed**",
    "```sh\nnpm test\n```",
    "```text\nok\n```",
    "Exit status 0.",
    "### Outcome",
    "The turn completed after 1 min 1 s.",
  ]);
});

test("a turn that failed has its problem, and its last message is no answer", async () => {
  const problem = { message: "The model refused.", hint: "Try again." };
  const markdown = await render([[item({ type: "agentMessage" }), "Half"], [end({ status: "failed", problem })]]);
  expect(markdown).toContain("### Progress\n\nHalf");
  expect(markdown).toContain("**Problem:** The model refused. Try again.");
});

test("a running turn is announced at the top and at the end", async () => {
  const markdown = await render([[item({ type: "agentMessage" }, "open"), "So far"]], { status: "running" });
  const paragraphs = markdown.split("\n\n");
  expect(paragraphs[1]).toContain("Turn 1 was still running");
  expect(paragraphs.at(-1)).toContain("Turn 1 was still running");
  expect(markdown).toContain("So far\n\n*Not finished yet.*");
});

test("an item of an unknown type or shape is shown by its fields", async () => {
  const markdown = await render([[item({ type: "newThing", size: 3 })], [item({ type: "fileChange", changes: 7 })]]);
  expect(markdown).toContain('**New thing**\n\n```json\n{\n  "size": 3\n}\n```');
  expect(markdown).toContain('"changes": 7');
});

test.each([
  ['../a "b"\r\n: c?', "a-b-c-abc.md"],
  ["修复 登录 हिन्दी", "修复-登录-हिन्दी-abc.md"],
  ["🎉 \ud800", "task-abc.md"],
  ["𠮷".repeat(200), `${"𠮷".repeat(50)}-abc.md`],
])("the title %j makes a safe file name", (title, name) => {
  expect(transcriptName({ title, id: "abc" })).toBe(name);
});
