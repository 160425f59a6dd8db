import type { Base } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { BuildOrder } from "../../protocol/fleet.ts";
import type { Snapshot } from "../../protocol/layers.ts";
import type { ModelChoice } from "../../protocol/settings.ts";
import { listModels } from "../codex/models.ts";
import { takeCheckpoint } from "../git/checkpoints.ts";
import { storeHistory } from "../git/history.ts";
import { type LocalSubmodule, mirrorLocalSubmodules } from "../git/local-submodules.ts";
import { pullImage } from "../images/images.ts";
import type { Transfer } from "../layers/layers.ts";
import { type PartStore, storeManifest } from "../layers/parts.ts";
import { expectJob } from "../sandbox/job.ts";
import type { BuildLog } from "./build-log.ts";
import { runConfined } from "./confined-job.ts";
import { mirrorMount } from "./local-remotes.ts";
import type { SnapshotManifest } from "./manifest.ts";
import { bareGround, keepAsSnapshot } from "./snapshots.ts";
import { repositoryUrl, Workspace } from "./workspace.ts";

export type Built = { base: Base; snapshot: Snapshot; models: ModelChoice[] };

/** Clones, runs setup, and stores what that left as the build's snapshot. */
export async function buildSnapshot(build: BuildOrder, log: BuildLog, transfer: Transfer<PartStore>): Promise<Built> {
  const { site, parts, signal } = transfer;
  const say = (line: string): void => log.say(line);
  const reference = site.defaultImage && (build.spec.image ?? site.defaultImage);
  if (reference) say(`Starting from the image ${reference}`);
  using held = reference ? await pullImage(build.team, reference, transfer, say) : undefined;

  const [url, mirrors] = [repositoryUrl(build), site.mirrors(build.team)];
  say(`Fetching ${url}`);
  const base = await mirrors.fetchAll(url, signal, (text) => log.progress(text));
  const submodules = base.commit ? await mirrorLocalSubmodules({ mirrors, signal, say }, url, base.commit) : [];
  const localSubmodules = [...new Set(submodules.map((each) => each.url))];

  const workspace = await Workspace.on(site, build, bareGround(base, localSubmodules, held));
  let isKept = false;
  try {
    const storingHistory = base.commit ? storeHistory(mirrors, url, [base.commit], null, transfer) : null;
    storingHistory?.catch(() => {});
    if (held)
      await expectJob(
        site.launcher,
        { script: ["adopt-image.sh"], ...workspace.world, signal },
        "image_refused",
        "use the image",
      );
    await clone(workspace, submodules, log, signal);
    await runSetup(workspace, log, signal);

    say("Saving the snapshot");
    const [models] = await Promise.all([listModels(workspace), workspace.refreshIndex(signal)]);
    const [{ tree }, { tar, removed, unpackedBytes, bytes }, history] = await Promise.all([
      takeCheckpoint(workspace, base, "reset", signal),
      workspace.pack(transfer),
      storingHistory,
    ]);
    const files = { tar, removed, unpackedBytes };
    const manifest: SnapshotManifest = { ...base, tree, localSubmodules, history, image: held?.image ?? null, files };
    const { launcher, system, architecture, codex } = site.profile;
    const snapshot = {
      manifest: await storeManifest(manifest, parts, signal),
      bytes,
      launcher,
      base: reference && held ? `${reference.replace(/@.*/, "")}@${held.image.digest}` : system,
      architecture,
      codex,
      builtBy: site.runner,
    };
    // What was written under a quota lies in a volume, so this runner fetches the snapshot as any other does.
    if (!workspace.confinement) {
      await keepAsSnapshot(workspace, manifest);
      isKept = true;
      void site.cache.admit(site.disk.build(build.id));
    }
    return { base, snapshot, models };
  } finally {
    if (!isKept) await workspace.close().finally(() => void workspace.discard());
  }
}

async function clone(
  workspace: Workspace,
  submodules: LocalSubmodule[],
  log: BuildLog,
  signal: AbortSignal,
): Promise<void> {
  const { site, build, repository, mirrors, ground } = workspace;
  const { branch, commit } = ground.base;
  log.say(`Checking out ${branch} ${commit ? `at ${commit.slice(0, 12)}` : "(no commits yet)"} in ${repository}`);
  const mounts = [...workspace.mounts, workspace.mirror];
  const toClone = submodules.flatMap(({ directory, url }) => [directory, url, mirrorMount(mirrors, url).target]);
  await expectJob(
    site.launcher,
    { script: ["clone.sh", repository, repositoryUrl(build), branch, commit ?? "", ...toClone], mounts, signal },
    "sandbox_failed",
    "clone the repository",
  );
}

async function runSetup(workspace: Workspace, log: BuildLog, signal: AbortSignal): Promise<void> {
  const { setup } = workspace.build.spec;
  log.say(setup.trim() ? "Running the setup script" : "There is no setup script");
  workspace.give("setup.sh", setup);
  const blocked = new Set<string>();
  const { status, limit } = await runConfined(workspace, {
    script: ["setup.sh", workspace.repository],
    ...workspace.asInSetup(({ message }) => {
      if (!blocked.has(message) && blocked.size < 100) log.say(message);
      if (blocked.size < 100) blocked.add(message);
    }),
    signal,
    onOutput: (text) => log.write(text),
  });
  if (limit && status === 0) log.say(limit.message);
  if (status === 0) return;
  if (limit) throw SlipwayError.from({ ...limit, hint: "Have setup use less, or raise the environment's limit." });
  throw new SlipwayError(
    "setup_failed",
    `The setup script ended with exit status ${status}.`,
    "Read the end of the log, mend the script and build again.",
  );
}
