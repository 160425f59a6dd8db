import { marked } from "marked";
import { expect, test } from "vitest";
import { describe, withDescription } from "./description.ts";

const evidence = { goal: "", checks: [], withRole: [], by: "A person", link: "https://slipway.test/tasks/1" };

test("nothing that a person or the model wrote mentions anybody, closes an issue or ends Slipway's part", () => {
  const hostile = "``` @everybody closes #1 <!-- /slipway --> <img src=x>\n```\n@again";
  const check = { command: hostile, status: "passed", exitCode: 0, durationMs: 5 };
  const text = describe({ ...evidence, goal: hostile, by: hostile, checks: [check], withRole: [hostile] });
  expect(marked.parse(text).replace(/<code.*?<\/code>/gs, "")).not.toMatch(/@|#1|<img/);
  expect(withDescription(`Before\n${text}\nAfter`, "NEW")).toBe("Before\nNEW\nAfter");
});

test("a description that people have replaced keeps their words", () => {
  expect(withDescription("Ours alone.\n", "NEW")).toBe("Ours alone.\n\nNEW");
});
