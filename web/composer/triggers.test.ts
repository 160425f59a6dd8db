import { expect, test } from "vitest";
import { type Trigger, triggerAt, withoutMention } from "./triggers.ts";

const atEnd = (text: string, open?: Trigger): Trigger | undefined => triggerAt(text, text.length, open);

test.each([
  ["Read @src/ma", "files", 5, "src/ma"],
  ["请看@说明", "files", 2, "说明"],
  ["(@", "files", 1, ""],
  ["Use $release-no", "skills", 4, "release-no"],
  ["$日本語", "skills", 0, "日本語"],
  ["/", "commands", 0, ""],
  ["/model gpt", "commands", 0, "model gpt"],
  [`/plan ${"a long text\n".repeat(30)}`, "commands", 0, `plan ${"a long text\n".repeat(30)}`],
  ["/plan a change to @a", "files", 18, "a"],
])("%j opens a menu", (text, kind, start, query) => {
  expect(atEnd(text)).toEqual({ kind, start, end: text.length, query });
});

test.each(["me@example.com", "It costs $5", "echo $HOME", "$(date)", "US$", "/usr/bin", "see /plan", "@a.txt "])(
  "%s is ordinary text",
  (text) => expect(atEnd(text)).toBeUndefined(),
);

test("a slash deep in a long draft is no command", () => {
  expect(atEnd(`${"x".repeat(50)}/${"a".repeat(199)}`)).toBeUndefined();
});

test("a summoned menu filters by what is typed, until the word ends or a sign is typed", () => {
  const open: Trigger = { kind: "skills", start: 4, end: 4, query: "", summoned: true };
  expect(atEnd("Use rel", open)).toEqual({ ...open, end: 7, query: "rel" });
  expect(atEnd("Use rel ", open)).toBeUndefined();
  expect(atEnd("Use", open)).toBeUndefined();
  expect(atEnd("Use @", open)?.kind).toBe("files");
});

test("removing a mention leaves longer ones that begin like it", () => {
  expect(withoutMention("See @a.ts and @a.tsx, @a.ts.map or @a.ts.", "@a.ts")).toBe("See and @a.tsx, @a.ts.map or .");
  expect(withoutMention("$ship it with $ship-fast", "$ship")).toBe("it with $ship-fast");
});
