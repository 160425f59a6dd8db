import { SlipwayError } from "../../protocol/errors.ts";
import type { Entry } from "../../protocol/journal.ts";
import { askRunner } from "../fleet/ask.ts";
import type { Handlers } from "../http/handlers.ts";
import { idFor } from "../ids.ts";
import { blobKey, poolObject, taskObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";
import { copyObject, deleteBlobs } from "./blobs.ts";
import { findEndedTurn, findTask, receiptOf, taskExists } from "./lookup.ts";
import { forkTask } from "./machine/create.ts";

export const forkHandlers = {
  // A fork gets copies of everything, so that deleting either task leaves the other whole.
  async "POST /teams/:team/tasks/:task/forks"(request) {
    const {
      env,
      params: { team, task: from },
      caller,
      body,
    } = request;
    const parent = await findTask(request);
    const state = await parent.read();
    const newest = state.task.turn;
    const turn = await findEndedTurn(
      parent,
      body.turn ?? Math.max(1, newest.number - (newest.status === "running" ? 1 : 0)),
    );
    if (!state.task.base)
      throw new SlipwayError(
        "wrong_state",
        "This task never got its files, so there is nothing to fork.",
        "Start a new task instead.",
      );
    const id = await idFor([team, from, caller.person.id], request.idempotencyKey);
    const fork = taskObject(env, team, id);

    async function copyConversation(): Promise<void> {
      const copied = new Set<string>();
      for (let after = 0; ; ) {
        const entries: Entry[] = JSON.parse(await parent.entriesAfter(after, turn.number));
        if (entries.length === 0) return;
        for (const blob of new Set(entries.flatMap(blobsOf)).difference(copied)) {
          await copyObject(env, blobKey(team, from, blob), blobKey(team, id, blob));
          copied.add(blob);
        }
        await fork.inherit(JSON.stringify(entries));
        after = entries.at(-1)?.position ?? after;
      }
    }

    if (!(await taskExists(env, team, id))) {
      await askRunner(env, team, { ask: "fork", from, turn: turn.number, to: id }, state.runner);
      await copyConversation().catch(async (error) => {
        await Promise.all([deleteBlobs(env, team, id), poolObject(env, team).erase(id, state.runner)]);
        throw error;
      });
    }
    return unwrap(
      await fork.createFork(forkTask(state, turn, id, caller.person, Date.now()), await receiptOf(request, body)),
    ).task;
  },
} satisfies Partial<Handlers>;

function blobsOf({ whole, body }: Entry): string[] {
  if (body.kind === "message") return body.attachments.map(({ id }) => id);
  if (body.kind !== "turnEnd") return whole ? [whole.blob] : [];
  return [body.turn.changes, body.turn.total]
    .flatMap((changes) => [changes?.list, changes?.patch])
    .filter((blob) => typeof blob === "string");
}
