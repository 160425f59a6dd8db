import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { Edit } from "../../protocol/changes.ts";
import { Base, tipsOf } from "../../protocol/environments.ts";
import type { TurnResult } from "../../protocol/link.ts";
import { Attachment } from "../../protocol/messages.ts";
import { Commit, Count, Id } from "../../protocol/values.ts";
import { marksOf, mergeBasesOf } from "../git/checkpoints.ts";
import { readJsonFile, writeJsonFile } from "../json-file.ts";

const WRITE_SOON_MS = 100;
const KEPT_NOTES = 50;

const CommitOrNone = Commit.or(z.literal(""));

/** The merge bases that a turn or an edit began and ended with, by folder, if it moved any. */
const BaseMove = z.object({ from: z.array(CommitOrNone), to: z.array(CommitOrNone) });
type BaseMove = z.infer<typeof BaseMove>;

export function baseMove(from: string[], to: string[]): { merged?: BaseMove } {
  return isDeepStrictEqual(from, to) ? {} : { merged: { from, to } };
}

/** Where a task stood at the end of a turn: all that a fork needs. */
const Landmark = z.object({
  tree: Commit,
  mergeBase: CommitOrNone,
  otherMergeBases: z.array(CommitOrNone).optional(),
  heads: z.array(CommitOrNone).optional(),
  /** Of a turn: the checkpoint that it began with. */
  before: Commit.optional(),
  merged: BaseMove.optional(),
  thread: z.object({ id: z.string(), lastTurnId: z.string() }).optional(),
});
export type Landmark = z.infer<typeof Landmark>;

/** An edit, as far as undoing it needs. */
const Step = z.object({ id: Id, kind: Edit.shape.kind, before: Commit, tree: Commit, merged: BaseMove.optional() });
export type Step = z.infer<typeof Step>;

/** What of a task's record goes with it to another runner. */
export const PortableRecord = z
  .object({
    /** Set once the task has a workspace. */
    base: Base,
    /** In a fork that has not had a turn of its own: where its thread comes from. */
    origin: Landmark,
    threadId: z.string(),
    /** The goal that Codex holds. */
    goalId: z.string(),
    /** The newest messages that Codex has had. An edge that was cut off from the runner may send one again. */
    heard: z.array(z.string()),
    /** The size of the images and recordings that are in the thread. */
    imageBytes: Count,
    /** The thread has the placeholder of a memory. */
    hasMemory: z.boolean(),
    attachments: z.array(Attachment.pick({ id: true, name: true }).extend({ turn: Count })),
    /** The tree before the agent's first command. */
    firstTree: Commit,
    /** By turn. */
    landmarks: z.record(z.string(), Landmark),
    /** Where people's edits have left the files since the newest landmark. */
    edited: Landmark,
    edits: z.array(Step),
    /** By folder: the newest commit of the task's branch that the files have taken in. */
    pushed: z.array(CommitOrNone),
    /** What Codex has yet to be told of changes that it did not make. */
    notes: z.array(z.string()),
    /** The checks that have run on the first tree, and whether each failed there. */
    failedBefore: z.array(z.tuple([z.string(), z.boolean()])),
    /** What the next turn should say of files that a lost runner took with it. */
    loss: z.string().max(1000),
    /** The lock files for which maintenance has yet to run. */
    unmaintained: z.array(z.string()),
  })
  .partial();
export type PortableRecord = z.infer<typeof PortableRecord>;

export type RecordContent = PortableRecord & {
  /** The newest lease that has used these files. */
  epoch?: number;
  /** The whole task's diff that the edge has may have come from another runner. */
  isShownInDoubt?: boolean | undefined;
  /** The newest turn that may have reached Codex. Without a result it is running, or the runner died under it. */
  turn?: { number: number; before?: string; lastTurnId?: string; result?: TurnResult };
};

/** The newest landmark up to a turn. A turn that never reached Codex has none of its own. */
export function landmarkAt({ landmarks = {} }: PortableRecord, turn: number): Landmark | undefined {
  return Object.entries(landmarks).findLast(([number]) => Number(number) <= turn)?.[1];
}

/** The newest checkpoint that the task has had. */
export function newestLandmark(record: PortableRecord): Landmark | undefined {
  const { edited, firstTree, base } = record;
  const first =
    firstTree === undefined
      ? undefined
      : marksOf(firstTree, base ? tipsOf(base).map(({ commit }) => commit ?? "") : []);
  return edited ?? landmarkAt(record, Number.POSITIVE_INFINITY) ?? first;
}

/** Every checkpoint that it names, oldest first. */
export function treesOf({ firstTree, landmarks = {}, edits = [], edited }: PortableRecord): string[] {
  const steps = [...edits, ...Object.values(landmarks)].flatMap(({ before, tree }) => [before, tree]);
  return [...new Set([firstTree, ...steps, edited?.tree].flatMap((tree) => tree ?? []))];
}

/** Every HEAD that it names, oldest first. */
export function headsOf({ landmarks = {}, edited }: PortableRecord): string[] {
  return [
    ...new Set([...Object.values(landmarks), edited].flatMap((landmark) => landmark?.heads?.filter(Boolean) ?? [])),
  ];
}

/** What a runner must remember about a task across its own death. */
export class TaskRecord {
  readonly #file: string;
  #content: RecordContent;
  #writeTimer: NodeJS.Timeout | undefined;

  constructor(directory: string) {
    this.#file = path.join(directory, "task.json");
    this.#content = readJsonFile(this.#file) ?? {};
  }

  get content(): Readonly<RecordContent> {
    return this.#content;
  }

  /** Whether the whole task's diff that the edge has was made from this checkpoint. */
  isShown(now: Landmark): boolean {
    const shown = newestLandmark(this.#content);
    return (
      !this.#content.isShownInDoubt &&
      now.tree === shown?.tree &&
      isDeepStrictEqual([mergeBasesOf(now), now.heads], [mergeBasesOf(shown), shown.heads])
    );
  }

  /** Leaves Codex a note for its next turn. */
  tellCodex(note: string): void {
    this.update({ notes: [...(this.#content.notes ?? []), note].slice(-KEPT_NOTES) });
  }

  /** For a change that matters only once something else is written. */
  note(change: RecordContent): void {
    this.#content = { ...this.#content, ...change };
  }

  /** For a change on the way to the model, which a write would delay. If that write fails, the next one says so. */
  updateSoon(change: RecordContent): void {
    this.note(change);
    this.#writeTimer ??= setTimeout(() => void Promise.try(() => this.update({})).catch(() => {}), WRITE_SOON_MS);
  }

  /** The change holds in memory even if the disk refuses it. */
  update(change: RecordContent): void {
    clearTimeout(this.#writeTimer);
    this.#writeTimer = undefined;
    this.note(change);
    fs.mkdirSync(path.dirname(this.#file), { recursive: true });
    writeJsonFile(this.#file, this.#content);
  }
}
