import type { Changes } from "../../protocol/changes.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Entry } from "../../protocol/journal.ts";
import type { Save } from "../../protocol/layers.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { Person } from "../../protocol/values.ts";
import { BlobId } from "../../protocol/values.ts";
import type { Handlers } from "../http/handlers.ts";
import { idFor } from "../ids.ts";
import { blobKey, taskObject } from "../objects/names.ts";
import type { Outcome } from "../objects/outcome.ts";
import { copyEach, copyObject, deleteBlobs } from "./blobs.ts";
import { created, findEndedTurn, type Keyed, receiptOf, type TaskAddress, taskAt, taskExists } from "./lookup.ts";
import { inheritApps } from "./machine/apps.ts";
import { asReviewOf, forkTask } from "./machine/create.ts";
import { type TaskState, turnEndId, wasDelivered } from "./machine/state.ts";
import type { Reply } from "./object.ts";
import type { Receipt } from "./receipts.ts";
import { copySave } from "./saves.ts";

export type Forking = {
  from: TaskAddress;
  id: string;
  by: Person;
  /** The default is the newest that has ended. */
  turn?: number | undefined;
  /** Makes something else of the plain fork. */
  shape?: ((parent: TaskState, fork: TaskState) => TaskState) | undefined;
  receipt: Receipt | undefined;
};

export async function fork(
  request: TaskAddress & Keyed,
  asked: { turn?: number | undefined; isReview?: true },
): Promise<Task> {
  const { params, caller } = request;
  const id = await idFor([params.team, params.task, caller.person.id], request.idempotencyKey);
  const receipt = await receiptOf(request, asked);
  const shape = asked.isReview && asReviewOf;
  return created(caller, await createFork({ from: request, id, by: caller.person, turn: asked.turn, shape, receipt }));
}

/** A fork gets copies of everything, so that deleting either task leaves the other whole. */
export async function createFork({ id, by, shape, receipt, ...forking }: Forking): Promise<Outcome<Reply>> {
  const { env, params } = forking.from;
  const { team, task: from } = params;
  const parent = taskAt(forking.from);
  const state = await parent.read();
  const newest = state.task.turn;
  const turn = await findEndedTurn(
    parent,
    forking.turn ?? Math.max(1, newest.number - (newest.status === "running" ? 1 : 0)),
  );
  const save = saveThrough(state, turn.number);
  const object = taskObject(env, team, id);
  const plain = forkTask(state, save, turn, id, by, Date.now());
  const forked = shape?.(state, plain) ?? plain;

  const copied = new Set<string>();
  async function copyBlobs(blobs: string[]): Promise<void> {
    await copyEach(new Set(blobs).difference(copied), async (blob) => {
      await copyObject(env, blobKey(team, from, blob), blobKey(team, id, blob));
      copied.add(blob);
    });
  }

  async function copyConversation(): Promise<void> {
    await copyBlobs(blobsOfChanges(forked.task.changes));
    let hasEnded = false;
    for (let after = 0; ; ) {
      const page: Entry[] = JSON.parse(await parent.entriesAfter(after, turn.number));
      if (page.length === 0) return;
      // The edits that followed the turn are not in a fork's files.
      const entries = page.filter(({ id: entry, body }) => {
        hasEnded ||= entry === turnEndId(turn.number);
        return body.kind !== "edit" || !hasEnded || forked.takesEdits;
      });
      await copyBlobs([...entries.flatMap(blobsOf), ...inheritApps(forked, entries)]);
      await object.inherit(JSON.stringify(entries));
      after = page.at(-1)?.position ?? after;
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
  return object.createFork(forked, receipt);
}

export const forkHandlers = {
  "POST /teams/:team/tasks/:task/forks": (request) => fork(request, request.body),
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

function blobsOfChanges(changes: Changes | null): string[] {
  return changes ? [changes.list, changes.contents, changes.patch].flatMap((blob) => blob ?? []) : [];
}

function blobsOf({ whole, body }: Entry): string[] {
  if (body.kind === "message") return body.attachments.map(({ id }) => id);
  if (body.kind === "edit") return blobsOfChanges(body.edit.changes);
  if (body.kind === "turnEnd") return [body.turn.changes, body.turn.total].flatMap(blobsOfChanges);
  const shown = body.kind === "item" ? BlobId.safeParse(body.item.blob).data : undefined;
  return [whole?.blob, shown].flatMap((blob) => blob ?? []);
}
