import type { Call, InboxKind, InboxMark } from "../../protocol/inbox.ts";
import type { Attention, TaskSummary } from "../../protocol/tasks.ts";

/** A page that is in front marks its task as read within this time. If none has, nobody is looking. */
const ALERT_AFTER_MS = 3000;

/** How a task stands with one person. The two marks are the newest `since` that they cover. */
export type Standing = {
  kind: InboxKind | null;
  /** The newest mention or assignment. */
  call: Call | null;
  since: number;
  readThrough: number;
  doneThrough: number;
  unread: boolean;
  alertAt: number | null;
};

export const UNKNOWN: Standing = {
  kind: null,
  call: null,
  since: 0,
  readThrough: 0,
  doneThrough: 0,
  unread: false,
  alertAt: null,
};

export const openCall = ({ call, doneThrough }: Pick<Standing, "call" | "doneThrough">): Call | null =>
  call && call.since > doneThrough ? call : null;

/** What the task needs of anybody, and whoever has asked for this person. Only a question is more urgent than that. */
function needOf(standing: Standing, attention: Attention | null): { kind: InboxKind; since: number } | null {
  const call = openCall(standing);
  if (!call) return attention;
  return {
    kind: attention?.kind === "answer" ? "answer" : "mention",
    since: Math.max(call.since, attention?.since ?? 0),
  };
}

function settled(standing: Standing, ofTask: Attention | null): Standing {
  const attention = needOf(standing, ofTask);
  const since = attention?.since ?? standing.since;
  const isDone = standing.doneThrough >= since && attention?.kind !== "answer";
  const kind = attention && !isDone ? attention.kind : null;
  const unread = kind !== null && standing.readThrough < since;
  return { ...standing, kind, since, unread, alertAt: unread ? standing.alertAt : null };
}

/** The task has changed. Archiving it is being done with it. */
export function afterChange(
  standing: Standing,
  { attention, archived }: TaskSummary,
  now: number,
  call: Call | null = null,
): Standing {
  const since = Math.max(attention?.since ?? 0, call?.since ?? 0);
  const alertAt = since > standing.since ? now + ALERT_AFTER_MS : standing.alertAt;
  return settled({ ...standing, call, alertAt, ...(archived && { doneThrough: since }) }, attention);
}

/** A page hears from its task before the team does, so a mark can be ahead of `task`. */
export function afterMark(standing: Standing, task: TaskSummary, { mark, since }: InboxMark): Standing {
  const through = Math.max(since ?? task.attention?.since ?? 0, standing.call?.since ?? 0);
  const readThrough = Math.max(standing.readThrough, through);
  const marks = {
    read: { readThrough },
    done: { readThrough, doneThrough: Math.max(standing.doneThrough, through) },
    unread: { readThrough: 0, doneThrough: 0 },
  };
  // A task is not in the inbox of someone who only looks at it.
  const isFollowed = standing.since > 0 && !task.archived;
  return settled(
    { ...standing, ...marks[mark], ...(!isFollowed && { call: null }) },
    isFollowed ? task.attention : null,
  );
}
