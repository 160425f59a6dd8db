import fs from "node:fs";
import path from "node:path";
import type { Base } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { BuildOrder } from "../../protocol/fleet.ts";
import { isLocalRepository, repositoryPath } from "../../protocol/repositories.ts";
import type { ProxyPolicy } from "../egress/proxy.ts";
import type { LocalSubmodule } from "../git/local-submodules.ts";
import { readJsonFile, writeJsonFile } from "../json-file.ts";
import { guest, type Mount } from "../sandbox/description.ts";
import { expectJob, type Job } from "../sandbox/job.ts";
import { SharedNetwork } from "../sandbox/shared-network.ts";
import { tenantVariables } from "../sandbox/variables.ts";
import { waysOut } from "../sandbox/ways-out.ts";
import type { Site } from "../site.ts";
import { mirrorMount, mirrorSettings } from "./local-remotes.ts";

export function repositoryUrl({ spec }: BuildOrder): string {
  const [repository] = spec.repositories;
  if (!repository) throw new Error("The environment has no repository.");
  return repository.url;
}

/** The file that says a build's snapshot is complete, and at which commit. */
export const SNAPSHOT_FILE = "snapshot.json";

/** The addresses of the local submodules that a build found. Tasks get these and no others. */
const SUBMODULES_FILE = "local-submodules.json";

export function snapshotBase(site: Site, build: BuildOrder): Base {
  const base = readJsonFile<Base>(path.join(site.disk.build(build.id), SNAPSHOT_FILE));
  if (!base)
    throw new SlipwayError(
      "not_found",
      "The runner no longer has this build's snapshot.",
      "Build and publish the environment again, then start a new task.",
    );
  return base;
}

export const isSameBase = (a: Base, b: Base): boolean => a.branch === b.branch && a.commit === b.commit;

/**
 * One directory with all that a task, a check or a build has: `files` (the workspace and the home directory), `store`
 * (checkpoints), `codex` (the thread), `tmp` and `given`. The runner opens nothing in the parts that a sandbox can write.
 */
export class Workspace {
  readonly site: Site;
  readonly build: BuildOrder;
  readonly network: SharedNetwork;
  readonly #localSubmodules: string[];
  #directory: string;
  /** Where `checkOut` last moved it. */
  #movedTo: Base | undefined;

  private constructor(site: Site, build: BuildOrder, directory: string, localSubmodules: string[]) {
    this.site = site;
    this.build = build;
    this.network = new SharedNetwork(site, build.spec.allowedHosts);
    this.#directory = directory;
    this.#localSubmodules = localSubmodules;
    fs.mkdirSync(this.path("given"), { recursive: true });
    this.give("git-remotes", mirrorSettings(site.mirrors, this.#localRemotes));
    for (const name of ["store", "codex", "tmp"]) site.launcher.makeWritable(this.path(name));
  }

  /** An empty workspace, which becomes a snapshot when it is kept as the build's directory. */
  static empty(site: Site, build: BuildOrder, submodules: LocalSubmodule[]): Workspace {
    const urls = [...new Set(submodules.map(({ url }) => url))];
    const workspace = new Workspace(site, build, site.disk.scratch(), urls);
    writeJsonFile(workspace.path(SUBMODULES_FILE), urls);
    for (const name of ["files/workspace", "files/home"]) site.launcher.makeWritable(workspace.path(name));
    return workspace;
  }

  /** A view of the build's snapshot: a new one, or the one that was kept at `directory`. */
  static async open(site: Site, build: BuildOrder, directory = site.disk.scratch()): Promise<Workspace> {
    snapshotBase(site, build);
    const submodules = readJsonFile<string[]>(path.join(site.disk.build(build.id), SUBMODULES_FILE)) ?? [];
    const workspace = new Workspace(site, build, directory, submodules);
    await site.disk.attach(directory, path.join(site.disk.build(build.id), "files"));
    return workspace;
  }

  /** Where the repository is inside a sandbox. */
  get repository(): string {
    return repositoryPath(this.build.spec);
  }

  get mirror(): Mount {
    return { source: this.site.mirrors.directory(repositoryUrl(this.build)), target: "/slipway/mirror" };
  }

  /** What a tenant's commands see. */
  get mounts(): Mount[] {
    return [
      { source: this.path("files/workspace"), target: guest.workspace, writable: true },
      { source: this.path("files/home"), target: guest.home, writable: true },
      { source: this.path("tmp"), target: "/tmp", writable: true },
      { source: this.path("given"), target: guest.given },
      ...this.#localRemotes.map((url) => mirrorMount(this.site.mirrors, url)),
    ];
  }

  get #localRemotes(): string[] {
    return [repositoryUrl(this.build), ...this.#localSubmodules].filter(isLocalRepository);
  }

  /** What a job has that prepares the workspace, before any agent has touched it. */
  asInSetup(onBlocked?: ProxyPolicy["onBlocked"]): Pick<Job, "mounts" | "variables" | "doors"> {
    const { variables, allowedHosts } = this.build.spec;
    const named = [...allowedHosts, URL.parse(repositoryUrl(this.build))?.host ?? ""];
    return {
      mounts: this.mounts,
      variables: tenantVariables(variables),
      doors: waysOut(this.site.network, { hosts: "public", onBlocked }, named),
    };
  }

  path(name: string): string {
    return path.join(this.#directory, name);
  }

  /** Puts a file where the sandbox can read it. */
  give(name: string, content: string): void {
    fs.writeFileSync(this.path(`given/${name}`), content);
  }

  /** Moves a workspace that no agent has touched to another commit. */
  async checkOut(base: Base, signal?: AbortSignal): Promise<void> {
    const { branch, commit } = base;
    if (!commit)
      throw new SlipwayError(
        "branch_unknown",
        "The repository no longer has any commit.",
        "Push one, or build the environment again.",
      );
    const mounts = [...this.mounts, this.mirror];
    const from = this.#movedTo ?? snapshotBase(this.site, this.build);
    const output = await expectJob(
      this.site.launcher,
      { script: ["checkout.sh", this.repository, from.commit ?? "", branch, commit], mounts, signal },
      "sandbox_failed",
      `check out ${branch}`,
    );
    this.#movedTo = base;
    if (output) await this.#updateSubmodules(output.split("\0").slice(0, -1), signal);
  }

  async #updateSubmodules(paths: string[], signal = new AbortController().signal): Promise<void> {
    // One that cannot be read now matters only if it moved, and then the job fails.
    await Promise.allSettled(this.#localSubmodules.map((url) => this.site.mirrors.fetchAll(url, signal)));
    await expectJob(
      this.site.launcher,
      { script: ["update-submodules.sh", this.repository, ...paths], ...this.asInSetup(), signal },
      "sandbox_failed",
      `update the submodule ${paths.join(", ")}`,
    );
  }

  async refreshIndex(signal?: AbortSignal): Promise<void> {
    await expectJob(
      this.site.launcher,
      { script: ["settle.sh", this.repository], mounts: this.mounts, signal },
      "sandbox_failed",
      "refresh the index",
    );
  }

  /** The bytes in files that were written since `time`. */
  async writtenSince(time: number): Promise<number> {
    const mounts = [...this.mounts, { source: this.path("codex"), target: guest.codexHome }];
    return Number(
      await expectJob(
        this.site.launcher,
        { script: ["written.sh", String(time / 1000)], mounts },
        "sandbox_failed",
        "measure the files",
      ),
    );
  }

  /** Moves the workspace out of the scratch space. Mounts and running sandboxes follow it. */
  keepAt(directory: string): void {
    fs.mkdirSync(path.dirname(directory), { recursive: true });
    fs.renameSync(this.#directory, directory);
    this.#directory = directory;
  }

  close(): Promise<void> {
    return this.site.disk.detach(this.#directory);
  }

  async discard(): Promise<void> {
    await this.close();
    await this.site.disk.remove(this.#directory);
  }
}
