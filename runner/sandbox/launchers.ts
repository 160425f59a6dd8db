import os from "node:os";
import path from "node:path";
import type { Resources } from "../../protocol/runners.ts";
import type { ContainerOptions } from "../options.ts";
import { bwrapLauncher } from "./bwrap.ts";
import { Cgroup } from "./cgroup.ts";
import { containerLauncher, findRuntime } from "./container.ts";
import type { Launcher } from "./description.ts";
import { prepareHostView } from "./host-view.ts";
import { allowances } from "./resources.ts";
import { prepareStage } from "./stage.ts";
import { findToolchains } from "./toolchains.ts";

export type LauncherOptions = {
  /** The runner's data directory. */
  directory: string;
  hiddenPaths: string[];
  caBundle: string;
  privileged: boolean;
  container?: ContainerOptions;
};

export type LauncherSetup = {
  launcher: Launcher;
  /** The path by which the runner must use its data directory from now on. */
  root: string;
  /** The most that an environment may ask for, and what one gets that asks for nothing. */
  ceilings: Resources | null;
  defaults: Resources | null;
};

/** For a process that `spawnInNamespace` started, and once only: it changes that process's mounts. */
export async function createLauncher(options: LauncherOptions): Promise<LauncherSetup> {
  const { directory, caBundle, privileged, container } = options;
  const hiddenPaths = [directory, ...options.hiddenPaths];
  if (!container) {
    const toolchains = findToolchains(process.env, os.homedir());
    const view = prepareHostView(path.join(directory, "guest"), { hiddenPaths, caBundle, toolchains });
    return { launcher: bwrapLauncher(view, privileged), root: directory, ceilings: null, defaults: null };
  }

  if (!privileged) throw new Error("The container launcher needs root, to map users, set limits and mount volumes.");
  const runtime = findRuntime(container.runtime);
  const cgroup = await Cgroup.claim(directory);
  const { root, bundles } = await prepareStage(directory);
  const view = prepareHostView(path.join(root, "guest"), { hiddenPaths, caBundle });
  const { ceilings, defaults } = allowances(cgroup.available, container.ceilings);
  return { launcher: containerLauncher({ runtime, view, bundles, cgroup, defaults }), root, ceilings, defaults };
}
