import type { Entry } from "../../protocol/journal.ts";
import type { Turn } from "../../protocol/tasks.ts";
import type { Blow } from "./blow.ts";
import type { LeaseWatch } from "./leases.ts";
import { numbersIn } from "./model.ts";
import type { Account } from "./person.ts";
import { LIFETIME_SECONDS, SHORT_LIVED } from "./stack.ts";

/** Without `until`, it has yet to run its course. */
export type Struck = Omit<Blow, "over"> & { name: string; at: number; until?: number };

/** A turn may be handed to an app-server whose death the runner has not noticed yet. */
const NOTICE_MS = 3000;

const count = (numbers: number[], number: number): number => numbers.filter((other) => other === number).length;

export const turnsOf = ({ entries }: Account): Turn[] =>
  entries.flatMap(({ body }) => (body.kind === "turnEnd" ? [body.turn] : []));

export const isDuring = ({ startedAt, endedAt }: Turn, at: number): boolean =>
  at >= startedAt && at <= (endedAt ?? Number.POSITIVE_INFINITY);

/** Each way in which a task's account breaks a promise, as a sentence. */
export function brokenPromises(account: Account, struck: Struck[], leases: LeaseWatch): string[] {
  const { id, sent, entries, thread, ran, shown } = account;
  const written = entries.flatMap(({ body, text }) => (body.kind === "message" ? numbersIn(text) : []));
  const strangers = [...new Set([...written, ...thread, ...ran])].filter((number) => !sent.includes(number));
  return [
    ...sent.flatMap((number) => messageFaults(account, number).map((fault) => `message ${number} ${fault}`)),
    ...strangers.map((number) => `message ${number} was never sent to it`),
    ...shown.filter((number) => !ran.includes(number)).map((number) => `a turn's diff has ${number}, the files do not`),
    ...turnFaults(account, struck, leases),
    ...entries.filter(isUnfinished).map((entry) => `the entry ${entry.id} was left unfinished`),
  ].map((fault) => `Task ${id}: ${fault}.`);
}

function messageFaults(account: Account, number: number): string[] {
  const written = account.entries.filter(({ body, text }) => body.kind === "message" && numbersIn(text)[0] === number);
  const turns = turnsOf(account);
  const statusOf = (turn: number): string | undefined => turns.find((ended) => ended.number === turn)?.status;
  const ids = new Set(written.map(({ body }) => body.kind === "message" && body.message));
  const [first, ...again] = written;
  if (!first) return ["is not in the journal"];

  const heard = count(account.thread, number);
  const ran = count(account.ran, number);
  // Codex may store a message and die before it says so. Slipway must then give it again, though only after a crash.
  const crashes = new Set(
    written.flatMap(({ turn }) => [turn - 1, turn]).filter((turn) => statusOf(turn) === "interrupted"),
  );
  return [
    ids.size > 1 && "was accepted twice",
    again.some(({ turn }) => statusOf(turn - 1) !== "interrupted") && "is in the journal again without an interruption",
    heard === 0 && "is not in the model's thread",
    heard > 1 + crashes.size && `is in the model's thread ${heard} times`,
    ran > 1 && `ran ${ran} times`,
    ran === 0 && written.some(({ turn }) => statusOf(turn) === "completed") && "did not run, though its turn completed",
  ].filter((fault) => fault !== false);
}

function turnFaults(account: Account, struck: Struck[], leases: LeaseWatch): string[] {
  const turns = turnsOf(account);
  const isExcused = ({ status, problem, startedAt, endedAt }: Turn): boolean => {
    if (status !== "interrupted" || !problem || endedAt === null) return false;
    if (problem.code === "timed_out")
      return account.environment === SHORT_LIVED && endedAt - startedAt >= LIFETIME_SECONDS * 1000;
    const holder = leases.at(account.id, endedAt)?.runner;
    return struck.some(
      ({ excuses, task = account.id, runner = holder, at, until = endedAt }) =>
        excuses === problem.code &&
        task === account.id &&
        runner === holder &&
        at <= endedAt &&
        until >= startedAt - NOTICE_MS,
    );
  };
  const numbers = [...new Set(account.entries.map(({ turn }) => turn))];
  const ended = turns.map(({ number }) => number);
  return [
    ...numbers.filter((number) => count(ended, number) !== 1).map((number) => `turn ${number} has no single end`),
    ...turns
      .filter((turn) => turn.status !== "completed" && !isExcused(turn))
      .map(
        ({ number, status, problem }) =>
          `turn ${number} is ${status} with no fault to explain it (${problem?.message})`,
      ),
  ];
}

function isUnfinished({ body }: Entry): boolean {
  return (
    (body.kind === "item" && body.state === "open") || (body.kind === "request" && body.state.status === "pending")
  );
}
