import fs from "node:fs";
import path from "node:path";
import type { Base } from "../../protocol/environments.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { Assignment } from "../../protocol/fleet.ts";
import type { TurnOrder } from "../../protocol/link.ts";
import { Agent } from "../codex/agent.ts";
import { unlessAborted } from "../failures.ts";
import { type Checkpoint, takeCheckpoint, takeFirstCheckpoint } from "../git/checkpoints.ts";
import type { Site } from "../site.ts";
import { repositoryUrl, Workspace } from "../snapshots/workspace.ts";
import { firstStart } from "./first-start.ts";
import { TaskRecord } from "./record.ts";
import type { Standbys } from "./standbys.ts";
import type { TurnEntries } from "./turn-entries.ts";

export type TaskAssignment = Extract<Assignment, { kind: "task" }>;

/** A task's files and thread, ready for a turn. */
export type Awake = {
  workspace: Workspace;
  base: Base;
  agent: Agent;
  threadId: string;
  checkpoint: () => Promise<Checkpoint>;
};

/** What a task has on this runner: its directory, and while it is awake its mount and app-server. */
export class TaskSandbox {
  readonly record: TaskRecord;
  readonly #site: Site;
  readonly #standbys: Standbys;
  readonly #assignment: TaskAssignment;
  readonly #directory: string;
  #workspace: Workspace | undefined;
  #agent: Agent | undefined;
  #earlyTip: Promise<Base> | undefined;

  constructor(site: Site, standbys: Standbys, assignment: TaskAssignment) {
    this.#site = site;
    this.#standbys = standbys;
    this.#assignment = assignment;
    this.#directory = path.join(site.disk.task(assignment.id), "workspace");
    this.record = new TaskRecord(site.disk.task(assignment.id));
    // The remote is asked while the link is still connecting. The first turn hears of a failure.
    if (!this.record.content.turn) this.#earlyTip = this.#askTip();
    this.#earlyTip?.catch(() => {});
  }

  get isAwake(): boolean {
    return this.#agent?.appServer.isAlive ?? false;
  }

  async workspace(): Promise<Workspace> {
    this.#workspace ??= await Workspace.open(this.#site, this.#assignment.build, this.#directory);
    return this.#workspace;
  }

  async wake(order: TurnOrder, entries: TurnEntries, signal: AbortSignal): Promise<Awake> {
    const model = order.model.kind === "provider" ? order.model.model : null;
    const started = this.record.content.base ? undefined : await this.#start(model, signal);
    const base = started?.base ?? this.record.content.base;
    if (!base) throw new Error("The task has no base.");
    const workspace = await this.workspace();
    if (!this.#agent?.appServer.isAlive) this.#agent = new Agent(workspace);
    const agent = this.#agent;
    const threadId = agent.thread?.id ?? (await unlessAborted(this.#loadThread(agent, model, entries), signal));
    workspace.give(
      "gitconfig",
      `[user]\n\tname = ${JSON.stringify(order.author.name)}\n\temail = ${order.author.id}@users.slipway.invalid\n`,
    );
    const checkpoint = async (): Promise<Checkpoint> =>
      started?.checkpoint ??
      (this.record.content.firstTree ? takeCheckpoint(workspace, base, "next") : takeFirstCheckpoint(workspace, base));
    return { workspace, base, agent, threadId, checkpoint };
  }

  async close(): Promise<void> {
    await this.#agent?.appServer.kill();
    await this.#workspace?.close();
  }

  async #start(model: string | null, signal: AbortSignal): ReturnType<typeof firstStart> {
    const asking = this.#earlyTip ?? this.#askTip();
    this.#earlyTip = undefined;
    const { build, branch } = this.#assignment;
    const tip = await unlessAborted(asking, signal);
    // A runner that died between keeping a workspace and recording it left one that no turn has used.
    if (fs.existsSync(this.#directory)) await this.#site.disk.remove(this.#directory);
    const started = await firstStart({
      site: this.#site,
      standbys: this.#standbys,
      build,
      tip,
      isDefaultBranch: branch === null,
      model,
      signal,
    });
    this.#workspace = started.workspace;
    this.#agent = started.agent;
    started.workspace.keepAt(this.#directory);
    return started;
  }

  #askTip(): Promise<Base> {
    return this.#site.mirrors.tip(repositoryUrl(this.#assignment.build), this.#assignment.branch);
  }

  async #loadThread(agent: Agent, model: string | null, entries: TurnEntries): Promise<string> {
    await agent.ready;
    const { threadId } = this.record.content;
    try {
      if (threadId) return (await agent.resumeThread(threadId, model)).id;
    } catch (error) {
      // Codex had not written the thread yet when it died, or the agent deleted it.
      if (!/no rollout found|rollout .* is empty/i.test(messageOf(error))) throw error;
      entries.notice("warning", "Codex has no record of the earlier turns, so it goes on from the files alone.");
    }
    return (await agent.startThread(model)).id;
  }
}
