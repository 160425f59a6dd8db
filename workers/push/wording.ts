import { taskHref } from "../../protocol/addresses.ts";
import type { Verdict } from "../../protocol/checks.ts";
import type { Call } from "../../protocol/inbox.ts";
import type { Alert, AlertLanguage } from "../../protocol/push.ts";
import type { Attention, TaskSummary } from "../../protocol/tasks.ts";

const TEXTS: Record<AlertLanguage, Record<Attention["kind"] | Call["kind"] | Verdict | "test", string>> = {
  en: {
    answer: "Waiting for your answer",
    failed: "Failed",
    passed: "Checks passed",
    stale: "Checks are stale",
    unverified: "Unverified",
    review: "Ready for review",
    mentioned: "You were mentioned",
    assigned: "Assigned to you",
    test: "Notifications work on this device.",
  },
  "zh-CN": {
    answer: "等待你回答",
    failed: "已失败",
    passed: "检查已通过",
    stale: "检查已过期",
    unverified: "未经验证",
    review: "等待审阅",
    mentioned: "有人提到了你",
    assigned: "已指派给你",
    test: "此设备可以接收通知。",
  },
};

/** A push message holds 3,993 bytes, and a character can take six in JSON. */
const MOST_CHARACTERS = 250;

function shorten(text: string): string {
  const characters = Array.from(text);
  return characters.length > MOST_CHARACTERS ? `${characters.slice(0, MOST_CHARACTERS).join("")}…` : text;
}

export type Cause = Omit<Attention, "kind"> & { kind: Attention["kind"] | Call["kind"] };

export const causeOf = ({ kind, since, by }: Call): Cause => ({ kind, since, request: null, detail: by.name });

export function taskAlert(
  task: Pick<TaskSummary, "id" | "title" | "verdict">,
  attention: Cause,
  language: AlertLanguage,
): Alert {
  const cause = TEXTS[language][attention.kind];
  const detail = attention.kind === "review" ? TEXTS[language][task.verdict] : attention.detail;
  return {
    title: shorten(task.title),
    body: detail ? `${cause}\n${shorten(detail)}` : cause,
    language,
    href: taskHref(task.id, { request: attention.request ?? undefined }),
    tag: task.id,
    since: attention.since,
  };
}

export function testAlert(language: AlertLanguage): Alert {
  return { title: "Slipway", body: TEXTS[language].test, language, href: "/settings", tag: "test", since: Date.now() };
}
