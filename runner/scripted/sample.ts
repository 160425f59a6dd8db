import { sample } from "../../protocol/sample.ts";
import { findPrompt, isGoalRound, ModelRequest, offersTools, progressSince, type ToolResult } from "./conversation.ts";
import { errorReply, play, type ScriptedReply } from "./player.ts";
import { call, HttpFailure, patch, pause, run, type Step, say, think, together } from "./steps.ts";

const SOURCE = "src/split.js";
const TESTS = "test/split.test.js";
const FAULTY_LINE = "  return Array.from({ length: people }, () => share);";
const LAST_TEST = 'test("needs at least one person", () => {';

export const sampleFiles: Record<string, string> = {
  "README.md": `# split-bill

Splits a bill among friends, in whole cents.

\`\`\`js
splitBill(900, 3); // [300, 300, 300]
\`\`\`

Run the tests with \`node --test\`.
`,
  "package.json": `{
  "name": "split-bill",
  "private": true,
  "type": "module",
  "scripts": {
    "test": "node --test"
  }
}
`,
  [SOURCE]: `/** Splits a bill into one share per person. The shares add up to the bill. */
export function splitBill(cents, people) {
  if (people < 1) throw new RangeError("A bill needs at least one person.");
  const share = Math.floor(cents / people);
${FAULTY_LINE}
}
`,
  [TESTS]: `import assert from "node:assert/strict";
import { test } from "node:test";
import { splitBill } from "../src/split.js";

test("splits an even bill equally", () => {
  assert.deepEqual(splitBill(900, 3), [300, 300, 300]);
});

test("gives leftover cents to the first people", () => {
  assert.deepEqual(splitBill(1000, 3), [334, 333, 333]);
});

${LAST_TEST}
  assert.throws(() => splitBill(500, 0), RangeError);
});
`,
};

const FIX = `*** Update File: ${SOURCE}
@@
-${FAULTY_LINE}
+  const leftover = cents % people;
+  return Array.from({ length: people }, (_, index) => (index < leftover ? share + 1 : share));
`;

const DISCLOSURE =
  "*I am a script, not a model, and I do not understand your prompt. Codex, the sandbox, the commands and the diff are real. Connect a model to give it work of your own.*";

/** Answers a request of the keyless trial. */
export async function answerSample(body: unknown, signal: AbortSignal): Promise<ScriptedReply> {
  const request = ModelRequest.safeParse(body).data;
  if (!request) return errorReply(new HttpFailure(400, "The body is not a Responses request."));
  const progress = progressSince(request, findPrompt(request));
  if (!offersTools(request)) return play([say(DISCLOSURE)], progress, signal);
  // Left active, a goal would have the script repeat itself for ever.
  const giveUp = [
    call("update_goal", { status: "blocked" }, { namespace: "goals" }),
    answer("I cannot work towards a goal, so I marked it as blocked."),
  ];
  return play(isGoalRound(request) ? giveUp : sampleSteps(progress.results), progress, signal);
}

/**
 * The turn as far as its results decide it. The workspace, not the prompt, chooses the work: a failing suite is
 * repaired and a passing one gains a test, so the script stays truthful after a stop or an undo.
 */
function sampleSteps([tests, ...later]: ToolResult[]): Step[] {
  const opening = together(reason("**Running the tests**\n\nTheir result decides what to do next."), run(sample.check));
  if (!tests) return [opening];
  return [opening, ...(tests.exitCode === 0 ? addTest(later) : repair(later))];
}

function repair([source, edit, tests]: ToolResult[]): Step[] {
  const read = together(pause(300), run(`cat ${SOURCE}`));
  if (!source?.output.includes(FAULTY_LINE)) {
    return [
      read,
      answer(`\`${sample.check}\` fails, but not from the one fault that I can repair. I changed nothing.`),
    ];
  }
  const change = `\`splitBill\` rounded every share down and dropped the remainder, so 1000 cents among three people came to 999. In \`${SOURCE}\`, the first people now pay one leftover cent each:

\`\`\`js
splitBill(1000, 3); // [334, 333, 333]
\`\`\``;
  return [
    read,
    together(reason("**Finding the lost cent**\n\nEvery share is rounded down, and nobody pays the rest."), patch(FIX)),
    ...verify(change, edit, tests),
  ];
}

function addTest([file, edit, tests]: ToolResult[]): Step[] {
  const read = together(pause(300), run(`cat ${TESTS}`));
  if (!file?.output.includes(LAST_TEST)) {
    return [read, answer(`I know only the sample project, and \`${TESTS}\` is not as I expect it. I changed nothing.`)];
  }
  const addedBefore = file.output.split("loses no cent").length - 1;
  const people = 7 + addedBefore;
  const addition = `*** Update File: ${TESTS}
@@
+test("loses no cent among ${people} people", () => {
+  const total = splitBill(1999, ${people}).reduce((sum, share) => sum + share);
+  assert.equal(total, 1999);
+});
+
 ${LAST_TEST}
`;
  const change = `The tests already passed, so I added one to \`${TESTS}\`: the shares of ${people} people must add up to the bill.`;
  return [read, together(pause(300), patch(addition)), ...verify(change, edit, tests)];
}

function verify(change: string, edit: ToolResult | undefined, tests: ToolResult | undefined): Step[] {
  if (!edit?.output.startsWith("Success.")) return [answer("My patch did not apply, so I changed nothing.")];
  const passed = tests?.output.match(/\bpass (\d+)/)?.[1];
  const success = passed ? `**All ${passed} tests pass.**` : "**The tests pass.**";
  const verdict =
    tests?.exitCode === 0 ? success : `**\`${sample.check}\` fails** after this change; its output says why.`;
  return [together(pause(200), run(sample.check)), answer(`${change}\n\n${verdict}`)];
}

function reason(summary: string): Step {
  return think(summary, { deltas: 12, delayMs: 35 });
}

function answer(text: string): Step {
  return say(`${text}\n\n${DISCLOSURE}`, { deltas: 60, delayMs: 28 });
}
