import { expect, test } from "vitest";
import { focusIn, markOf, requestIn, withoutMentions } from "./mentions.ts";

test.each([
  ["@slipway fix it", "fix it"],
  ["@Slipway: fix it\r\nand test it", "fix it\r\nand test it"],
  ["Could you look, @slipway?", "Could you look, ?"],
  ["> It fails.\n\n@slipway fix `that`", "> It fails.\n\nfix `that`"],
  ["```\ncode\n```\n@slipway why", "```\ncode\n```\nwhy"],
  ["@slipway", ""],
])("%j asks for %j", (body, request) => expect(requestIn(body)).toBe(request));

test.each([
  "> @slipway fix it\n\nI would not.",
  "Write `@slipway review` for that.",
  "```\n@slipway review\n```",
  "~~~\n@slipway review",
  "    @slipway review",
  "<!-- @slipway review -->",
  "mail@slipway.example, @slipway-bot, @slipways, @slipway/core and npm.im/@slipway",
  `${markOf("id")}\n\n@slipway review`,
])("%j asks for nothing", (body) => expect(requestIn(body)).toBeUndefined());

test.each([
  ["review", ""],
  ["Review, please!", ""],
  ["can you please re-review?", ""],
  ["> Done.\n\nreview for races", "> Done.\n\nreview for races"],
  ["fix what the review found", undefined],
  ["reviewers want a test", undefined],
])("%j is a review with the focus %j", (request, focus) => expect(focusIn(request)).toBe(focus));

test("a model's text mentions nobody, and its code stays as it is", () => {
  const kept = "`@a`, a@b.example, https://c.example/@d\n```\n@decorated\n```";
  expect(withoutMentions(kept)).toBe(kept);
  expect(withoutMentions("@a, (@org/team) and \\@b")).not.toMatch(/@\w/);
});
