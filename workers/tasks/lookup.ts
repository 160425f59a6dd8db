import { and, eq } from "drizzle-orm";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Turn } from "../../protocol/tasks.ts";
import type { Member } from "../auth/access.ts";
import { type Bindings, database } from "../bindings.ts";
import { digest } from "../ids.ts";
import { taskObject } from "../objects/names.ts";
import type { Receipt, TaskObject } from "./object.ts";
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

/** Naming an object creates it, so D1 is asked first. */
export async function findTask({ env, params: { team, task } }: TaskAddress): Promise<DurableObjectStub<TaskObject>> {
  if (await taskExists(env, team, task)) return taskObject(env, team, task);
  throw new SlipwayError("not_found", `This team has no task ${task}.`, "Look its id up in the task list.");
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
