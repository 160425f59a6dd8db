import fs from "node:fs";
import path from "node:path";
import type { Assignment } from "../../protocol/fleet.ts";
import type { Save } from "../../protocol/layers.ts";
import { readManifest } from "../layers/parts.ts";
import type { Link } from "../link/link.ts";
import type { Site } from "../site.ts";
import { openWorkspace } from "../snapshots/snapshots.ts";
import type { Placing, Workspace } from "../snapshots/workspace.ts";
import type { Supply } from "../values/supply.ts";
import { fetchAttachments } from "./attachments.ts";
import { type RecordContent, TaskRecord } from "./record.ts";
import { forkOf, restoreWorkspace } from "./restore.ts";
import { SaveManifest } from "./save-manifest.ts";
import { Saves } from "./saves.ts";

export type TaskAssignment = Extract<Assignment, { kind: "task" }>;

const AFTER_LOSS = "The task's runner was lost, so it goes on here from its last finished turn.";
const SINCE_SLEEP = "Ignored files and the home directory are as they were when it last slept, or as in the snapshot.";

/** A task's record and workspace on this runner: the ones that it has, or if the edge has newer ones, those. */
export class TaskDirectory {
  readonly record: TaskRecord;
  readonly #site: Site;
  readonly #assignment: TaskAssignment;
  readonly #link: Link;
  readonly #supply: Supply;
  readonly #root: string;
  readonly #held: Disposable;
  readonly #saves: Saves;
  /** The save that it has yet to be made from. */
  #wanted: Save | undefined;
  #workspace: Promise<Workspace> | undefined;
  /** Whether the edge has all that is here. */
  #isSaved: boolean;

  constructor(site: Site, assignment: TaskAssignment, link: Link, supply: Supply) {
    const { id, epoch, save } = assignment;
    this.#site = site;
    this.#assignment = assignment;
    this.#link = link;
    this.#supply = supply;
    this.#root = site.disk.task(id);
    this.#held = site.cache.hold(this.#root);
    const wasSaved = site.cache.withdraw(this.#root);
    const isOutdated = save !== undefined && (new TaskRecord(this.#root).content.epoch ?? -1) < save.epoch;
    if (isOutdated) void site.disk.discard(this.#root);
    this.#wanted = isOutdated ? save : undefined;
    this.record = new TaskRecord(this.#root);
    this.#saves = new Saves(link, this.#root, epoch, save?.manifest);
    const isInStep = this.#saves.turn !== undefined;
    this.#isSaved = wasSaved && isInStep;
    if (!isOutdated) this.record.note({ epoch, ...(save && !isInStep && { isShownInDoubt: true }) });
  }

  /** Whether it has never had a workspace, here or elsewhere. */
  get isNew(): boolean {
    return !this.#wanted && !this.record.content.base;
  }

  get isOpen(): boolean {
    return this.#workspace !== undefined;
  }

  get #workspacePath(): string {
    return path.join(this.#root, "workspace");
  }

  get #placing(): Placing {
    return { directory: this.#workspacePath, supply: this.#supply };
  }

  /** The record is complete once this has resolved. */
  workspace(): Promise<Workspace> {
    const { build } = this.#assignment;
    this.#workspace ??= (
      this.#wanted ? this.#restore(this.#wanted) : openWorkspace(this.#site, build, this.#placing)
    ).catch((error) => {
      this.#workspace = undefined;
      throw error;
    });
    return this.#workspace;
  }

  async stopServices(): Promise<void> {
    await (await this.#workspace?.catch(() => undefined))?.services.stop();
  }

  /** Makes way for a first workspace. A stop or a crash between keeping one and recording it leaves an unused one. */
  async clear(): Promise<void> {
    if (!this.isOpen && !fs.existsSync(this.#workspacePath)) return;
    await this.#closeWorkspace();
    await this.#site.disk.discard(this.#workspacePath);
  }

  adopt(workspace: Workspace): void {
    this.#workspace = Promise.resolve(workspace);
    workspace.keepAt(this.#workspacePath);
  }

  /** For before anything that may change the files or the thread. */
  willChange(): void {
    this.#isSaved = false;
  }

  hasSavedTurn(turn: number): boolean {
    return (this.#saves.turn ?? 0) >= turn;
  }

  /** `change` is what the record is about to get. If it rejects, nothing is saved. */
  async saveTurn(turn: number | undefined, change: RecordContent | Promise<RecordContent>): Promise<void> {
    const workspace = await this.workspace();
    const record = Promise.resolve(change).then((ready) => ({ ...this.record.content, ...ready }));
    await this.#saves.saveTurn(workspace, record, turn ?? this.#saves.turn ?? 0);
  }

  /** None of the task's processes may be running. */
  async saveWhole(signal: AbortSignal): Promise<void> {
    if (this.#isSaved || this.#wanted || !this.record.content.firstTree) return;
    this.record.update({});
    await this.#saves.saveWhole(await this.workspace(), this.record.content, signal);
    this.#isSaved = !signal.aborted;
  }

  /** `isHandedBack` says that the edge took the lease back because the runner offered it. */
  async close(isHandedBack: boolean): Promise<void> {
    using _ = this.#held;
    await this.#closeWorkspace();
    if (isHandedBack && fs.existsSync(this.#root)) void this.#site.cache.admit(this.#root);
  }

  async #closeWorkspace(): Promise<void> {
    const workspace = await this.#workspace?.catch(() => undefined);
    this.#workspace = undefined;
    await workspace?.close();
  }

  async #restore(save: Save): Promise<Workspace> {
    const { build, epoch, forkedAt, takesEdits = false, home } = this.#assignment;
    const { parts, signal } = this.#link;
    const stored = await readManifest(save.manifest, SaveManifest, parts, signal);
    const manifest = forkedAt === undefined ? stored : forkOf(stored, forkedAt, takesEdits);
    const workspace = await restoreWorkspace(build, this.#placing, manifest, { site: this.#site, parts, signal });
    try {
      const { record, rest } = manifest;
      await fetchAttachments(workspace, this.#link, record.attachments ?? []);
      const isAfterLoss = home !== undefined && !home.isSaved && forkedAt === undefined;
      const loss = isAfterLoss ? `${AFTER_LOSS}${rest ? "" : ` ${SINCE_SLEEP}`}` : record.loss;
      // Codex keeps a goal beside the thread, not in it.
      this.record.update({
        ...record,
        goalId: rest ? record.goalId : undefined,
        loss,
        unmaintained: [...(record.unmaintained ?? []), ...workspace.changedLockFiles],
        epoch,
        isShownInDoubt: isAfterLoss,
      });
      this.#saves.noteRestored(save.manifest, save.turn, manifest);
      this.#isSaved = rest !== null && !isAfterLoss;
      this.#wanted = undefined;
      return workspace;
    } catch (error) {
      await workspace.discard();
      throw error;
    }
  }
}
