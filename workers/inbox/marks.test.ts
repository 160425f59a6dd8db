import { expect, test } from "vitest";
import { afterChange, afterMark, UNKNOWN } from "./marks.ts";

const task = (kind, since, archived = false) => ({ attention: kind && { kind, since }, archived });

test("a new cause is unread and due for an alert, which reading it calls off", () => {
  const standing = afterChange(UNKNOWN, task("review", 10), 1000);
  expect(standing).toMatchObject({ kind: "review", unread: true, alertAt: 4000 });
  expect(afterMark(standing, task("review", 10), { mark: "read" })).toMatchObject({ unread: false, alertAt: null });
});

test("a mark that arrives before its cause still counts", () => {
  const early = afterMark(UNKNOWN, task(null), { mark: "read", since: 10 });
  expect(afterChange(early, task("answer", 10), 1000)).toMatchObject({ kind: "answer", unread: false, alertAt: null });
});

test("a rename alerts nobody again, and neither does marking as unread", () => {
  const alerted = { ...afterChange(UNKNOWN, task("failed", 10), 1000), alertAt: null };
  expect(afterChange(alerted, task("failed", 10), 9000)).toEqual(alerted);
  expect(afterMark(alerted, task("failed", 10), { mark: "unread" })).toEqual(alerted);
});

test("a task that is restored from the archive stays done with", () => {
  const archived = afterChange(afterChange(UNKNOWN, task("review", 10), 0), task("review", 10, true), 0);
  expect(afterChange(archived, task("review", 10), 0)).toMatchObject({ kind: null, unread: false });
});

test("looking at someone else's task does not put it into the inbox", () => {
  expect(afterMark(UNKNOWN, task("answer", 10), { mark: "read" }).kind).toBeNull();
});
