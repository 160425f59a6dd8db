import { newId } from "../../protocol/ids.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { Person } from "../../protocol/values.ts";
import type { Bindings } from "../bindings.ts";
import { limitsTurns } from "../ledger/terms.ts";
import { unwrap } from "../objects/outcome.ts";
import { readTeam } from "../teams/store.ts";
import { type Keyed, receiptOf, type TaskAddress, taskAt } from "./lookup.ts";
import type { Sender, TaskCommand } from "./machine/state.ts";
import type { Reply } from "./object.ts";

export type Unsigned<Command = TaskCommand> = Command extends unknown ? Omit<Command, keyof Sender> : never;

export async function senderOf(env: Bindings, team: string, author: Person): Promise<Sender> {
  return { id: newId(), author, isLimited: limitsTurns(await readTeam(env, team)) };
}

/** Gives a task a command in the caller's name. A repeat is recognised by what was `asked`, which is the command unless that holds more. */
export async function submit(request: TaskAddress & Keyed, command: Unsigned, asked: object = command): Promise<Reply> {
  const { env, params, caller } = request;
  const [sender, receipt] = await Promise.all([senderOf(env, params.team, caller.person), receiptOf(request, asked)]);
  return unwrap(await taskAt(request).command({ ...command, ...sender, address: caller.address }, receipt));
}

export const tell = async (request: TaskAddress & Keyed, command: Unsigned): Promise<Task> =>
  (await submit(request, command)).task;
