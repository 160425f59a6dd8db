import { type Problem, SlipwayError } from "../../../protocol/errors.ts";
import type { NewEntry } from "../../../protocol/journal.ts";
import type { TurnResult } from "../../../protocol/link.ts";
import { CONTINUE_PROMPT, type Message } from "../../../protocol/messages.ts";
import { stopped } from "../../../protocol/problems.ts";
import type { Turn } from "../../../protocol/tasks.ts";
import { type Person, SLIPWAY } from "../../../protocol/values.ts";
import { touch } from "./attention.ts";
import { noteFiles, putTurn, retryPrompt } from "./evidence.ts";
import { closeRequest } from "./requests.ts";
import { type Draft, type Opening, openingId, openingOf, type Sender, turnEndId } from "./state.ts";

/** After this long the edge ends a stopping turn by itself; the runner's account of it is added when it comes. */
const STOP_MS = 8000;

const FIRST_LIMIT_WAIT_MS = 30_000;
const LONGEST_LIMIT_WAIT_MS = 60 * 60_000;
const LIMIT_TRIES = 200;

const timedOut: Problem = {
  code: "timed_out",
  message: "The turn reached the timeout that it was started with.",
  hint: "Its files are kept. Continue it, or allow more time.",
};

export const timeoutOf = ({ options }: Message, now: number): number | undefined =>
  options?.timeoutSeconds && now + options.timeoutSeconds * 1000;

/** The sender of what Slipway starts by itself. */
const slipway = ({ task, entry }: Draft): Sender => ({
  options: openingOf(entry(openingId(task.turn.number)))?.message.options,
  author: SLIPWAY,
  id: `auto${task.turn.number + 1}`,
});

export function messageFrom({ now }: Draft, { id, author, options }: Sender, prompt: string): Message {
  return { id, prompt, attachments: [], options, author, at: now };
}

export function messageEntry(
  id: string,
  turn: number,
  action: Opening["action"] | "steer",
  message: Message,
): NewEntry {
  const { attachments, references, mentions, review, options, author, at } = message;
  return {
    id,
    turn,
    text: message.prompt,
    body: {
      kind: "message",
      message: message.id,
      action,
      attachments,
      references,
      mentions,
      review,
      options,
      author,
      at,
    },
  };
}

export function newTurn(number: number, settings: Turn["settings"], now: number): Turn {
  return {
    number,
    status: "running",
    problem: null,
    changes: null,
    total: null,
    tree: null,
    settings,
    checks: [],
    usage: null,
    startedAt: now,
    endedAt: null,
  };
}

export function requireIdle({ task }: Pick<Draft, "task">): void {
  if (task.status === "idle") return;
  throw new SlipwayError(
    "turn_running",
    `Turn ${task.turn.number} is still running.`,
    "Wait for it to end, or stop it.",
  );
}

export const isCrash = (problem: Problem | null): boolean =>
  ["runner_lost", "runner_drained", "codex_ended"].includes(problem?.code ?? "");

/** Such a turn judges the work, and does not carry it on. */
const isAside = (action: Opening["action"] | undefined): boolean => action === "check" || action === "review";

export function startTurn(draft: Draft, { action, message }: Opening, by: Person = message.author): void {
  const { state, task, now } = draft;
  requireIdle(draft);
  if (task.archived) throw new SlipwayError("archived", "This task is archived.", "Restore it first.");
  const last = openingOf(draft.entry(openingId(task.turn.number)));
  // The turn that the limit ended may itself be a review.
  if (isAside(action) && task.pause && last?.message.id !== message.id)
    throw new SlipwayError("wrong_state", "The task is waiting to go on after a limit.", "Let it, or stop it first.");
  if (!isAside(action)) state.unfinished = undefined;
  else if (!isAside(last?.action)) state.unfinished = task.turn.problem ?? undefined;
  if (message.author.id !== SLIPWAY.id && message.id !== last?.message.id) state.isOnTrial = undefined;
  // Going on ahead of time after a limit is going on all the same.
  if (task.pause) resumeHeldGoal(draft);
  if (!state.delivered) state.undelivered.push(task.turn.number);
  if (isCrash(task.turn.problem) && !state.delivered && last?.action === "prompt" && last.message.id !== message.id)
    state.unheard.push(task.turn.number);
  task.turn = newTurn(task.turn.number + 1, task.settings, now);
  task.status = "queued";
  task.pause = null;
  task.planReady = false;
  // Only a field that stays reaches a follower as a change.
  if (task.isOnlyOpened || action === "open") task.isOnlyOpened = action === "open";
  touch(task, now);
  Object.assign(state, {
    delivered: false,
    retriesUsed: 0,
    turnBy: by,
    isJoint: false,
    awaitsAdmission: state.isLimited,
    timeoutAt: timeoutOf(message, now),
    hasTimedOut: false,
  });
  draft.entries.push(messageEntry(openingId(task.turn.number), task.turn.number, action, message));
}

export function callOffResumption({ task }: Draft): void {
  task.pause = null;
  task.queuePaused = true;
}

export function stop(draft: Draft): void {
  const { state, task, now } = draft;
  if (task.status === "queued") {
    cutShort(draft, "interrupted", stopped);
  } else if (task.status === "idle") {
    callOffResumption(draft);
    state.endTerminals = task.activity.terminals.map(({ id }) => id);
  } else if (task.status !== "stopping") {
    task.status = "stopping";
    state.stopBy = now + STOP_MS;
    for (const { id } of task.requests) closeRequest(draft, id, { status: "expired", at: now });
  }
}

/** Goes on after a turn that did not complete: with that turn's message if Codex never got it, so that none is lost or run twice. */
export function goOn(draft: Draft, sender: Sender, by: Person = sender.author): void {
  const { state, task, now } = draft;
  requireIdle(draft);
  const hasCompleted = task.turn.status === "completed";
  if (hasCompleted && !state.unfinished) {
    throw new SlipwayError(
      "wrong_state",
      `Turn ${task.turn.number} completed, so there is nothing to continue.`,
      "Send a message instead.",
    );
  }
  resumeHeldGoal(draft);
  const last = openingOf(draft.entry(openingId(task.turn.number)));
  const isRepeatable = last && last.action !== "goal" && last.action !== "call";
  const isRepeat = !hasCompleted && isRepeatable && (last.action !== "prompt" || !state.delivered);
  startTurn(
    draft,
    isRepeat
      ? { ...last, message: { ...last.message, at: now } }
      : { action: "prompt", message: messageFrom(draft, sender, CONTINUE_PROMPT) },
    by,
  );
}

function resumeHeldGoal({ state, task }: Draft): void {
  if (task.goal && state.goalHeld && !task.settings.plan) {
    task.goal.status = "active";
    state.goalRevision += 1;
  }
  state.goalHeld = false;
}

export function meetDeadline(draft: Draft): void {
  const { state, task, now } = draft;
  if (state.stopBy !== null && now >= state.stopBy) cutShort(draft, "interrupted", stopped);
  else if (task.pause && now >= task.pause.until) resume(draft);
  else if (state.stopBy === null && task.status !== "idle" && now >= (state.timeoutAt ?? Infinity)) {
    state.hasTimedOut = true;
    stop(draft);
  }
}

/** After a rate limit it is the same people's work. */
function resume(draft: Draft): void {
  const { turnBy, isJoint, retriesUsed, timeoutAt } = draft.state;
  goOn(draft, slipway(draft), turnBy);
  Object.assign(draft.state, { isJoint, retriesUsed, timeoutAt });
}

export function cutShort(draft: Draft, status: "failed" | "interrupted", problem: Problem): void {
  if (draft.task.status !== "idle") endTurn(draft, { status, problem, usage: null, checks: [], changes: null });
}

/** A program acts on how a turn with a timeout ends, so there a Stop counts even if it came after Codex had finished. */
function stoppedEnding(
  { state, task }: Draft,
  { problem }: TurnResult,
): Pick<TurnResult, "status" | "problem"> | undefined {
  if (task.status !== "stopping" && problem?.code !== "stopped") return undefined;
  if (state.timeoutAt === undefined || (problem && problem.code !== "stopped")) return undefined;
  return { status: "interrupted", problem: state.hasTimedOut ? timedOut : stopped };
}

export function endTurn(draft: Draft, reported: TurnResult): void {
  const { state, task, now } = draft;
  const wasStopping = task.status === "stopping";
  const { changes, retryAt, ...result } = { ...reported, ...stoppedEnding(draft, reported) };
  for (const { id } of task.requests) closeRequest(draft, id, { status: "expired", at: now });
  if (changes) noteFiles(draft, changes);
  if (changes?.turn) state.askedBy = state.turnBy;
  const { number } = task.turn;
  task.turn = {
    ...task.turn,
    ...result,
    changes: changes?.turn ?? null,
    total: task.changes,
    tree: task.tree,
    endedAt: now,
  };
  if (result.checks.length > 0) state.receipts = { turn: number, checks: result.checks };
  if (result.findings) task.review = { turn: number, tree: task.tree, findings: result.findings };
  task.status = "idle";
  task.waitingFor = null;
  touch(task, now);
  const isOnlyTalk = state.call?.turn === number && result.usage === null;
  task.planReady = result.status === "completed" && !isOnlyTalk && task.turn.settings.plan && task.settings.plan;
  for (const agent of task.activity.agents) if (agent.status === "running") agent.status = "interrupted";
  state.stopBy = null;
  state.awaitsAdmission = false;
  state.answers = {};
  close(draft, task.turn);

  // A steer that missed its turn is next, ahead of what was queued for later.
  const missed = task.queue.filter(({ steer }) => steer);
  task.queue = [...missed, ...task.queue.filter(({ steer }) => !steer)].map((message) => ({
    ...message,
    steer: false,
  }));
  const until = retryAt ?? now + Math.min(FIRST_LIMIT_WAIT_MS * 2 ** state.limitStreak, LONGEST_LIMIT_WAIT_MS);
  const mayWait = !wasStopping && state.limitStreak < LIMIT_TRIES && until < (state.timeoutAt ?? Infinity);
  const isLimited = result.problem?.code === "rate_limited" && mayWait;
  state.limitStreak = isLimited ? state.limitStreak + 1 : 0;
  if (result.status === "completed" && !wasStopping) {
    state.goalHeld = false;
    const retry = task.queue.length === 0 ? retryPrompt(draft) : undefined;
    if (retry) handBack(draft, retry);
    else if (isUnjudgedCase(draft)) carryOn(draft, "check", "");
    else startNext(draft, missed.length > 0);
    return;
  }

  if (task.goal && (task.goal.status === "active" || state.goalHeld)) {
    task.goal.status = isLimited ? "usageLimited" : "paused";
    state.goalHeld = true;
    state.goalRevision += 1;
  }
  if (isLimited && result.problem) task.pause = { problem: result.problem, until };
  else task.queuePaused = true;
}

/** A turn that changes nothing runs no checks, and a case needs their verdict all the same. */
function isUnjudgedCase({ state, task, entry }: Draft): boolean {
  const isCheck = openingOf(entry(openingId(task.turn.number)))?.action === "check";
  return Boolean(state.isOnTrial) && task.turn.checks.length === 0 && !isCheck;
}

/** Adds a turn that is the same people's work as the last. */
function carryOn(draft: Draft, action: Opening["action"], prompt: string): void {
  const { turnBy, isJoint, timeoutAt } = draft.state;
  startTurn(draft, { action, message: messageFrom(draft, slipway(draft), prompt) }, turnBy);
  Object.assign(draft.state, { isJoint, timeoutAt });
}

function handBack(draft: Draft, prompt: string): void {
  const { retriesUsed = 0 } = draft.state;
  carryOn(draft, "prompt", prompt);
  draft.state.retriesUsed = retriesUsed + 1;
}

/** Runs the checks. `asPartOfLast` puts them, and the retries after them, under the last turn's options and timeout. */
export function startChecks(draft: Draft, sender: Sender, asPartOfLast = false): void {
  const { timeoutAt } = draft.state;
  const options = asPartOfLast ? slipway(draft).options : undefined;
  startTurn(draft, { action: "check", message: messageFrom(draft, { ...sender, options }, "") });
  if (asPartOfLast) draft.state.timeoutAt = timeoutAt;
}

/** Starts what is due on an idle task, if anything is. */
export function startNext(draft: Draft, despitePause = false): void {
  const { state, task } = draft;
  const next = despitePause || !task.queuePaused ? task.queue.shift() : undefined;
  if (next) startTurn(draft, { action: "prompt", message: next });
  else if (task.goal?.status === "active")
    startTurn(
      draft,
      { action: "goal", message: messageFrom(draft, slipway(draft), task.goal.objective) },
      state.goalBy ?? state.turnBy,
    );
}

/** The edge had already ended this turn. Its status stands, but what it changed and used is worth knowing. */
export function amendTurn(draft: Draft, number: number, { changes, usage }: TurnResult): void {
  const body = draft.entry(turnEndId(number))?.body;
  if (body?.kind !== "turnEnd") return;
  const turn: Turn = {
    ...body.turn,
    usage,
    ...(changes && { changes: changes.turn, total: changes.task, tree: changes.tree }),
  };
  if (changes) noteFiles(draft, changes);
  close(draft, turn);
}

function close(draft: Draft, turn: Turn): void {
  const unfinished = draft.unfinishedSince(openingId(turn.number)).filter((entry) => entry.turn === turn.number);
  draft.entries.push(...unfinished.map(abandon));
  putTurn(draft, turn);
}

export function abandon(entry: NewEntry): NewEntry {
  const { body } = entry;
  if ("check" in body) return { ...entry, body: { ...body, check: { ...body.check, status: "skipped" } } };
  return body.kind === "item" ? { ...entry, body: { ...body, state: "abandoned" } } : entry;
}
