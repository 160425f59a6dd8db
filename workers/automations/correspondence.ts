import { type Problem, SlipwayError } from "../../protocol/errors.ts";
import { newId } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import { RateLimited } from "../http/rate-limited.ts";
import { idFor } from "../ids.ts";
import { finishLinking } from "../linked-accounts/store.ts";
import type { Reporter } from "../monitor/log.ts";
import { problemShown } from "../objects/transient.ts";
import { admit, isPassing } from "./admission.ts";
import type { Ask, Desk, Heard } from "./asks.ts";
import type { Chores } from "./chores.ts";
import type { History } from "./history.ts";
import type { ChoreRow } from "./object-tables.ts";
import { read, send } from "./sources.ts";
import { inPublic } from "./wording.ts";

// Turns signals into runs, and sends what there is to say of those.

const TRIES = 20;
const LONGEST_PAUSE_MS = 10 * 60_000;

export type Office = Desk & { history: History; chores: Chores; reportError: Reporter };

type HeardAsk = Heard & { type: "ask" };

export const lineIsFull: Problem = {
  code: "line_full",
  message: `${limits.waitingRuns} runs of this automation are waiting.`,
  hint: "Send it again later.",
};

const wrongCode: Problem = {
  code: "forbidden",
  message: "That code has expired, or was made for another account.",
  hint: "Get a new one in Slipway under Settings, Linked accounts.",
};

function refuse({ history, chores }: Office, id: string, heard: Heard, problem: Problem, said = problem): void {
  const { cause, source } = heard.type === "ask" ? heard : { cause: "request" as const, source: null };
  if (problem.code === "forbidden" && !history.mayRefuse(source?.by ?? null)) return;
  if (!chores.hear(id)) return;
  history.add({ id: newId(), cause, source, problem, status: "refused", endedAt: Date.now() });
  chores.addReply(heard.thread, { type: "notice", message: `${said.message} ${said.hint}`, isError: true });
}

function enqueue(office: Office, id: string, heard: HeardAsk, ask: Ask): void {
  const { automation, history, chores } = office;
  const { trigger, runsPerDay } = automation.spec;
  const { cause, source } = heard;
  const { subject, thread } = ask;
  if (cause === "followUp" && history.followUpsOf(subject) >= (trigger.kind === "forge" ? trigger.followUps : 0)) {
    const message = "Slipway has followed up on this pull request as often as it may by itself.";
    refuse(office, `spent ${subject}`, heard, { code: "limit_reached", message, hint: "Mention it to ask for more." });
  } else if (history.waiting >= limits.waitingRuns) {
    refuse(office, id, heard, lineIsFull);
  } else if (chores.hear(id)) {
    const opensAt = history.opensAt(runsPerDay);
    history.add({ id: newId(), cause, source, subject, ask, status: "waiting" });
    if (ask.isSpoken) chores.addReply(thread, { type: "received", waitsUntil: opensAt > Date.now() ? opensAt : null });
  }
}

function stop({ history, chores }: Office, { subject, thread }: Heard & { type: "stop" }): void {
  const running = history.running.filter((run) => run.subject === subject);
  for (const { id } of running) history.note(id, { isStopped: true });
  const threads = new Map([thread, ...history.cancelWaiting(subject)].map((each) => [JSON.stringify(each), each]));
  // A run that is under way answers for itself, once its task has stopped.
  for (const { ask } of running) threads.delete(JSON.stringify(ask?.thread));
  for (const each of threads.values())
    if (each) chores.addReply(each, { type: "notice", message: "Stopped.", isError: false });
}

async function answer(office: Office, heard: Heard): Promise<void> {
  const { env, automation, chores } = office;
  const id = await idFor([], heard.key);
  if (chores.hasHeard(id)) return;
  switch (heard.type) {
    case "stop":
      return void (chores.hear(id) && stop(office, heard));
    case "link":
      if (!(await finishLinking(env, automation.team, heard.from, heard.code))) refuse(office, id, heard, wrongCode);
      else if (chores.hear(id))
        chores.addReply(heard.thread, { type: "notice", message: "This account is linked.", isError: false });
      return;
    case "ask": {
      const ask = await admit(office, heard);
      if (!("code" in ask)) enqueue(office, id, heard, ask);
      else if (heard.isSpoken) refuse(office, id, heard, ask, ask.code === "forbidden" ? ask : inPublic(ask));
    }
  }
}

function giveUp({ history }: Office, { content }: ChoreRow, problem: Problem): void {
  if ("letter" in content) {
    const message = `The answer could not be posted. ${problem.message}`;
    if (content.run) history.noteUnanswered(content.run, { ...problem, message });
  } else if (history.mayRefuse(null)) {
    const message = `An event could not be read. ${problem.message}`;
    history.add({
      id: newId(),
      cause: "webhook",
      status: "failed",
      problem: { ...problem, message },
      endedAt: Date.now(),
    });
  }
}

/** Gives the time until which the service takes no more calls, if it has said so. */
export async function doChore(office: Office, chore: ChoreRow): Promise<number | undefined> {
  const { content, tries } = chore;
  try {
    if ("letter" in content) await send(office, content.letter, tries > 1);
    else for (const heard of await read(office, content.signal)) await answer(office, heard);
  } catch (error) {
    if (error instanceof RateLimited) return error.until;
    const isKnown = error instanceof SlipwayError;
    if (!isKnown) office.reportError("An automation could not read an event, or answer one.", error);
    if (tries < TRIES && (!isKnown || isPassing(error)))
      return void office.chores.putOff(chore, Date.now() + Math.min(500 * 2 ** tries, LONGEST_PAUSE_MS));
    giveUp(office, chore, problemShown(error, "The edge met an unexpected error."));
  }
  return void office.chores.finish(chore);
}
