import type { Base } from "../../protocol/environments.ts";
import type { BuildOrder } from "../../protocol/fleet.ts";
import { Agent } from "../codex/agent.ts";
import { unlessAborted } from "../failures.ts";
import type { Site } from "../site.ts";
import { openWorkspace } from "../snapshots/snapshots.ts";
import { isSameBase, repositoryUrl } from "../snapshots/workspace.ts";
import { discard, type Ready, type Standbys } from "./standbys.ts";

export type FirstStart = {
  site: Site;
  standbys: Standbys;
  build: BuildOrder;
  /** Where the remote says the task's branch is. */
  tip: Base;
  isDefaultBranch: boolean;
  model: string;
  signal: AbortSignal;
};

/** Without a checkpoint, the caller takes one while the first model request is on its way. */
export type Started = Omit<Ready, "checkpoint"> & Partial<Pick<Ready, "checkpoint">>;

/** Gives a new task its workspace and app-server: the standby's if there is one, moved to the tip if that has moved. */
export async function firstStart({
  site,
  standbys,
  build,
  tip,
  isDefaultBranch,
  model,
  signal,
}: FirstStart): Promise<Started> {
  const obtaining = standbys.claim(build, model).then((standby) => standby ?? coldStart(site, build));
  try {
    const started: Started = await unlessAborted(obtaining, signal);
    const { workspace, agent } = started;
    const hasMoved = !isSameBase(started.base, tip);
    const base = hasMoved ? await workspace.mirrors.fetchBranch(repositoryUrl(build), tip, signal) : tip;
    if (isDefaultBranch) standbys.follow(build, base);
    if (hasMoved) await workspace.checkOut(base, signal);
    await unlessAborted(agent.ready, signal);
    if (hasMoved || agent.thread?.model !== model) await unlessAborted(agent.startThread(model), signal);
    return hasMoved ? { workspace, agent, base } : started;
  } catch (error) {
    obtaining.then(discard, () => {});
    throw error;
  }
}

async function coldStart(site: Site, build: BuildOrder): Promise<Started> {
  const workspace = await openWorkspace(site, build);
  return { workspace, agent: await Agent.launch(workspace), base: workspace.ground.base };
}
