import type { Base } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { BuildOrder } from "../../protocol/fleet.ts";
import type { ModelChoice } from "../../protocol/settings.ts";
import { listModels } from "../codex/models.ts";
import { takeCheckpoint } from "../git/checkpoints.ts";
import { mirrorLocalSubmodules } from "../git/local-submodules.ts";
import { writeJsonFile } from "../json-file.ts";
import { expectJob, runJob } from "../sandbox/job.ts";
import type { Site } from "../site.ts";
import type { BuildLog } from "./build-log.ts";
import { mirrorMount } from "./local-remotes.ts";
import { repositoryUrl, SNAPSHOT_FILE, Workspace } from "./workspace.ts";

/** Clones, runs setup, and keeps the workspace and the home directory as the build's snapshot. */
export async function buildSnapshot(
  site: Site,
  build: BuildOrder,
  log: BuildLog,
  signal: AbortSignal,
): Promise<{ base: Base; models: ModelChoice[] }> {
  const url = repositoryUrl(build);
  log.say(`Fetching ${url}`);
  const base = await site.mirrors.fetchAll(url, signal, (text) => log.progress(text));
  const search = { mirrors: site.mirrors, signal, say: (line: string) => log.say(line) };
  const submodules = base.commit ? await mirrorLocalSubmodules(search, url, base.commit) : [];

  const workspace = Workspace.empty(site, build, submodules);
  try {
    log.say(
      `Checking out ${base.branch} ${base.commit ? `at ${base.commit.slice(0, 12)}` : "(no commits yet)"} in ${workspace.repository}`,
    );
    const mounts = [...workspace.mounts, workspace.mirror];
    const toClone = submodules.flatMap((each) => [
      each.directory,
      each.url,
      mirrorMount(site.mirrors, each.url).target,
    ]);
    await expectJob(
      site.launcher,
      { script: ["clone.sh", workspace.repository, url, base.branch, base.commit ?? "", ...toClone], mounts, signal },
      "sandbox_failed",
      "clone the repository",
    );
    await runSetup(workspace, log, signal);

    log.say("Saving the snapshot");
    const [models] = await Promise.all([listModels(workspace), workspace.refreshIndex(signal)]);
    await takeCheckpoint(workspace, base, "reset", signal);
    await Promise.all(["tmp", "codex", "given"].map((name) => site.disk.remove(workspace.path(name))));
    writeJsonFile(workspace.path(SNAPSHOT_FILE), base);
    workspace.keepAt(site.disk.build(build.id));
    return { base, models };
  } catch (error) {
    void workspace.discard();
    throw error;
  }
}

async function runSetup(workspace: Workspace, log: BuildLog, signal: AbortSignal): Promise<void> {
  const { setup } = workspace.build.spec;
  log.say(setup.trim() ? "Running the setup script" : "There is no setup script");
  workspace.give("setup.sh", setup);
  const blocked = new Set<string>();
  const { status } = await runJob(workspace.site.launcher, {
    script: ["setup.sh", workspace.repository],
    ...workspace.asInSetup(({ message }) => {
      if (!blocked.has(message) && blocked.size < 100) log.say(message);
      if (blocked.size < 100) blocked.add(message);
    }),
    signal,
    onOutput: (text) => log.write(text),
  });
  if (status !== 0) {
    throw new SlipwayError(
      "setup_failed",
      `The setup script ended with exit status ${status}.`,
      "Read the end of the log, mend the script and build again.",
    );
  }
}
