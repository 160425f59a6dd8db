import { and, desc, eq, notLike, or, type SQL, sql } from "drizzle-orm";
import { maySee, type Sight } from "../../protocol/access.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { CHAT_PREFIX, isChatId } from "../../protocol/ids.ts";
import type { Task, Turn } from "../../protocol/tasks.ts";
import type { Member } from "../auth/access.ts";
import { unknownTask } from "../auth/refusals.ts";
import { type Bindings, database } from "../bindings.ts";
import { digest } from "../ids.ts";
import { taskObject } from "../objects/names.ts";
import { type Outcome, unwrap } from "../objects/outcome.ts";
import type { Reply, TaskObject } from "./object.ts";
import type { Receipt } from "./receipts.ts";
import { tasks } from "./tables.ts";

export type TaskAddress = { env: Bindings; params: { team: string; task: string } };
export type Keyed = { caller: Member; idempotencyKey: string | undefined };

export async function taskExists(env: Bindings, team: string, id: string): Promise<boolean> {
  return (
    (await database(env)
      .select({ id: tasks.id })
      .from(tasks)
      .where(and(eq(tasks.team, team), eq(tasks.id, id)))
      .get()) !== undefined
  );
}

/** `maySee`, as a condition on the rows of tasks that are not chats. */
export function isSeen(team: string, { person, closed }: Sight): SQL | undefined {
  return and(
    eq(tasks.team, team),
    notLike(tasks.id, `${CHAT_PREFIX}%`),
    or(eq(tasks.shared, true), eq(tasks.owner, person)),
    sql`${tasks.environment} not in (select value from json_each(${JSON.stringify(closed)}))`,
  );
}

export async function recentTasks(
  env: Bindings,
  team: string,
  sight: Sight,
  environment: string | undefined,
  count: number,
): Promise<string[]> {
  const rows = await database(env)
    .select({ id: tasks.id })
    .from(tasks)
    .where(and(isSeen(team, sight), environment ? eq(tasks.environment, environment) : undefined))
    .orderBy(desc(tasks.createdAt))
    .limit(count);
  return rows.map(({ id }) => id);
}

/** Naming an object creates it. `authorise` has found that there is a task or a chat of this id. */
export function taskAt({ env, params: { team, task } }: TaskAddress): DurableObjectStub<TaskObject> {
  if (isChatId(task))
    throw new SlipwayError(
      "not_found",
      `${task} is a chat, not a task.`,
      "Use `slipway chat`, or the routes under /chats.",
    );
  return taskObject(env, team, task);
}

export async function findEndedTurn(task: DurableObjectStub<TaskObject>, number: number): Promise<Turn> {
  const turn = await task.turn(number);
  if (!turn) throw new SlipwayError("not_found", `The task has no turn ${number}.`, "Turns count from 1.");
  if (turn.status === "running")
    throw new SlipwayError("turn_running", `Turn ${number} is still running.`, "Wait for it to end, or stop it.");
  return turn;
}

export async function receiptOf({ caller, idempotencyKey }: Keyed, request: unknown): Promise<Receipt | undefined> {
  if (idempotencyKey === undefined) return undefined;
  return { key: `${caller.person.id}:${idempotencyKey}`, fingerprint: await digest(JSON.stringify(request)) };
}

/** A repeated request finds the task as it is by now, which may be out of the caller's sight. */
export function created({ sight }: Member, outcome: Outcome<Reply>): Task {
  const { task } = unwrap(outcome);
  if (!maySee(sight, task)) throw unknownTask(task.id);
  return task;
}
