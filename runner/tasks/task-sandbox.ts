import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Base } from "../../protocol/environments.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { Assignment } from "../../protocol/fleet.ts";
import type { Report, TurnOrder } from "../../protocol/link.ts";
import type { Permissions } from "../../protocol/settings.ts";
import { ActivityWatch } from "../codex/activity.ts";
import { Agent } from "../codex/agent.ts";
import { unlessAborted } from "../failures.ts";
import { type Checkpoint, restoreCheckpoint, takeCheckpoint, takeFirstCheckpoint } from "../git/checkpoints.ts";
import type { Site } from "../site.ts";
import { repositoryUrl, Workspace } from "../snapshots/workspace.ts";
import { firstStart, type Started } from "./first-start.ts";
import { TaskRecord } from "./record.ts";
import type { Standbys } from "./standbys.ts";
import type { TurnEntries } from "./turn-entries.ts";

export type TaskAssignment = Extract<Assignment, { kind: "task" }>;

/** A task's files and thread, ready for a turn. */
export type Awake = {
  workspace: Workspace;
  base: Base;
  agent: Agent;
  activity: ActivityWatch;
  threadId: string;
  checkpoint(): Promise<Checkpoint>;
};

/** What a task has on this runner: its directory, and while it is awake its mount and app-server. */
export class TaskSandbox {
  readonly record: TaskRecord;
  readonly #site: Site;
  readonly #standbys: Standbys;
  readonly #assignment: TaskAssignment;
  readonly #report: (report: Report) => void;
  readonly #directory: string;
  #workspace: Workspace | undefined;
  #live: { agent: Agent; activity: ActivityWatch } | undefined;
  #permissions: Permissions | undefined;
  #earlyTip: Promise<Base> | undefined;

  constructor(site: Site, standbys: Standbys, assignment: TaskAssignment, report: (report: Report) => void) {
    this.#site = site;
    this.#standbys = standbys;
    this.#assignment = assignment;
    this.#report = report;
    this.#directory = path.join(site.disk.task(assignment.id), "workspace");
    this.record = new TaskRecord(site.disk.task(assignment.id));
    // The remote is asked while the link is still connecting. The first turn hears of a failure.
    if (!this.record.content.turn && !this.record.content.base) this.#earlyTip = this.#askTip();
    this.#earlyTip?.catch(() => {});
  }

  get isAwake(): boolean {
    return this.#live?.agent.appServer.isAlive ?? false;
  }

  async workspace(): Promise<Workspace> {
    this.#workspace ??= await Workspace.open(this.#site, this.#assignment.build, this.#directory);
    return this.#workspace;
  }

  async wake(
    { settings: { model, plan, permissions }, message: { author } }: TurnOrder,
    entries: TurnEntries,
    signal: AbortSignal,
  ): Promise<Awake> {
    const started = this.record.content.base ? undefined : await this.#start(model, signal);
    const { origin, base = started?.base } = this.record.content;
    if (!base) throw new Error("The task has no base.");
    const workspace = await this.workspace();
    if (origin) await restoreCheckpoint(workspace, base, workspace, origin.tree, signal);
    // Sub-agents, background terminals and lasting approvals would all keep the permissions that they began under.
    const hasOtherPermissions = this.#permissions !== undefined && !isDeepStrictEqual(this.#permissions, permissions);
    if (hasOtherPermissions || this.#live?.agent.isReadOnly !== plan) await this.endProcesses();
    this.#permissions = permissions;
    const { agent, activity } = this.isAwake && this.#live ? this.#live : this.#adopt(new Agent(workspace, plan));
    const threadId = agent.thread?.id ?? (await this.#loadThread(agent, model, entries, signal));
    workspace.give(
      "gitconfig",
      `[user]\n\tname = ${JSON.stringify(author.name)}\n\temail = ${author.id}@users.slipway.invalid\n`,
    );
    const checkpoint = async (): Promise<Checkpoint> =>
      started?.checkpoint ??
      (this.record.content.firstTree ? takeCheckpoint(workspace, base, "next") : takeFirstCheckpoint(workspace, base));
    return { workspace, base, agent, activity, threadId, checkpoint };
  }

  async writtenSince(time: number): Promise<number> {
    return this.isAwake && this.#workspace ? this.#workspace.writtenSince(time) : 0;
  }

  endTerminal(id: string): void {
    if (this.isAwake) void this.#live?.activity.endTerminal(id);
  }

  async endProcesses(): Promise<void> {
    await this.#live?.agent.appServer.kill();
  }

  async close(): Promise<void> {
    await this.endProcesses();
    await this.#workspace?.close();
  }

  #adopt(agent: Agent): { agent: Agent; activity: ActivityWatch } {
    this.#live = {
      agent,
      activity: new ActivityWatch(agent, (activity) => this.#report({ type: "activity", activity })),
    };
    return this.#live;
  }

  async #start(model: string, signal: AbortSignal): Promise<Started> {
    const asking = this.#earlyTip ?? this.#askTip();
    this.#earlyTip = undefined;
    const { build, branch } = this.#assignment;
    const tip = await unlessAborted(asking, signal);
    // A turn that was stopped, or a runner that died, between keeping a workspace and recording it left an unused one.
    if (fs.existsSync(this.#directory)) {
      await this.close();
      await this.#site.disk.remove(this.#directory);
    }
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
    this.#adopt(started.agent);
    started.workspace.keepAt(this.#directory);
    return started;
  }

  #askTip(): Promise<Base> {
    return this.#site.mirrors.tip(repositoryUrl(this.#assignment.build), this.#assignment.branch);
  }

  async #loadThread(agent: Agent, model: string, entries: TurnEntries, signal: AbortSignal): Promise<string> {
    const { threadId, origin, goalId } = this.record.content;
    const load = async (): Promise<string> => {
      await agent.ready;
      try {
        if (origin?.thread) return (await agent.forkThread(origin.thread.id, origin.thread.lastTurnId, model)).id;
        if (threadId) return (await agent.resumeThread(threadId, model, goalId !== undefined)).id;
      } catch (error) {
        // Codex had not written the thread yet when it died, or the agent deleted it.
        if (!/no rollout|rollout .* is empty|thread not found/i.test(messageOf(error))) throw error;
        entries.notice("warning", "Codex has no record of the earlier turns, so it goes on from the files alone.");
      }
      return (await agent.startThread(model)).id;
    };
    return unlessAborted(load(), signal).catch(async (error) => {
      await agent.appServer.kill();
      throw error;
    });
  }
}
