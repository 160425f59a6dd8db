import { expect, test } from "vitest";
import { callId } from "./conversation.ts";
import { answerSample, sampleFiles } from "./sample.ts";

const source = sampleFiles["src/split.js"] ?? "";
const exited = (code: number, output: string): string => `Process exited with code ${code}\nOutput:\n${output}`;

test.concurrent.for<[string, string[]]>([
  ["not from the one fault that I can repair", [exited(1, ""), exited(0, "other code")]],
  ["I know only the sample project", [exited(0, ""), exited(1, "No such file")]],
  ["My patch did not apply", [exited(1, ""), exited(0, source), "apply_patch verification failed"]],
  ["fails** after this change", [exited(1, ""), exited(0, source), "Success.", exited(1, "pass 2")]],
])("the script admits it: %s", async ([admission, outputs]) => {
  const results = outputs.map((output, step) => ({ type: "function_call_output", call_id: callId(step), output }));
  const request = { model: "m", tools: [{ type: "function" }], input: [{ role: "user", content: "Go" }, ...results] };
  const { body } = await answerSample(request, new AbortController().signal);
  const stream = (await body.toArray()).join("");
  expect(stream).toContain(admission);
  expect(stream).toContain("I am a script");
});
