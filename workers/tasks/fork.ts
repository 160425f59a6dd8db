import { SlipwayError } from "../../protocol/errors.ts";
import type { Entry } from "../../protocol/journal.ts";
import type { Save } from "../../protocol/layers.ts";
import type { Handlers } from "../http/handlers.ts";
import { idFor } from "../ids.ts";
import { blobKey, taskObject } from "../objects/names.ts";

import { copyObject, deleteBlobs } from "./blobs.ts";
import { created, findEndedTurn, receiptOf, taskAt, taskExists } from "./lookup.ts";
import { forkTask } from "./machine/create.ts";
import { type TaskState, wasDelivered } from "./machine/state.ts";
import { copySave } from "./saves.ts";

export const forkHandlers = {
  // A fork gets copies of everything, so that deleting either task leaves the other whole.
  async "POST /teams/:team/tasks/:task/forks"(request) {
    const {
      env,
      params: { team, task: from },
      caller,
      body,
    } = request;
    const parent = taskAt(request);
    const state = await parent.read();
    const newest = state.task.turn;
    const turn = await findEndedTurn(
      parent,
      body.turn ?? Math.max(1, newest.number - (newest.status === "running" ? 1 : 0)),
    );
    const save = saveThrough(state, turn.number);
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
      await copySave(env, team, from, id, save)
        .then(copyConversation)
        .catch(async (error) => {
          await deleteBlobs(env, team, id);
          throw error;
        });
    }
    const forked = forkTask(state, save, turn, id, caller.person, Date.now());
    return created(caller, await fork.createFork(forked, await receiptOf(request, body)));
  },
} satisfies Partial<Handlers>;

/** The task's save, if that has all that happened up to a turn's end. */
function saveThrough(state: TaskState, turn: number): Save {
  const newestBegun = Array.from({ length: turn }, (_, index) => index + 1).findLast((each) =>
    wasDelivered(state, each),
  );
  if (!state.task.base || newestBegun === undefined)
    throw new SlipwayError(
      "wrong_state",
      `The task had no files yet at turn ${turn}.`,
      "Fork from a later turn, or start a new task.",
    );
  if (state.save && state.save.turn >= newestBegun) return state.save;
  throw new SlipwayError(
    "turn_running",
    `The task's runner has not saved turn ${newestBegun} yet.`,
    "Try again in a moment, or fork from an earlier turn.",
  );
}

function blobsOf({ whole, body }: Entry): string[] {
  if (body.kind === "message") return body.attachments.map(({ id }) => id);
  if (body.kind !== "turnEnd") return whole ? [whole.blob] : [];
  return [body.turn.changes, body.turn.total]
    .flatMap((changes) => [changes?.list, changes?.patch])
    .filter((blob) => typeof blob === "string");
}
