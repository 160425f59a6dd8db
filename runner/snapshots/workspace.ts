import fs from "node:fs";
import path from "node:path";
import { withDefaults } from "../../protocol/environment-defaults.ts";
import type { Base } from "../../protocol/environments.ts";
import type { BuildOrder } from "../../protocol/fleet.ts";
import type { Outfit } from "../../protocol/outfit.ts";
import { repositoryPath } from "../../protocol/repositories.ts";
import type { Door } from "../egress/door.ts";
import { Gate } from "../egress/gate.ts";
import { Fitting } from "../extensions/fitting.ts";
import { serverDoor } from "../extensions/server-door.ts";
import { doorSettings, gitDoor } from "../git/door.ts";
import { type Folder, foldersOf } from "../git/folders.ts";
import type { Mirrors } from "../git/mirrors.ts";
import { type Layer, packAll, packChanges, type Roots, type Transfer } from "../layers/layers.ts";
import type { PartStore, Stored } from "../layers/parts.ts";
import { guest, type Mount, type SandboxDescription } from "../sandbox/description.ts";
import { expectJob, type Job } from "../sandbox/job.ts";
import { SharedNetwork } from "../sandbox/shared-network.ts";
import { tenantVariables } from "../sandbox/variables.ts";
import { waysOut } from "../sandbox/ways-out.ts";
import { Services } from "../services/services.ts";
import type { Site } from "../site.ts";
import { Supply } from "../values/supply.ts";
import { Confinement } from "./confinement.ts";
import { mountOverlay, unmount } from "./disk.ts";
import type { Ground } from "./manifest.ts";
import { LISTING, openView } from "./view.ts";
import { Volume } from "./volume.ts";

type PolicyName = "taskNetwork" | "buildNetwork";

export type Placing = {
  /** Where it was kept. Without that it is a new one, in the scratch space. */
  directory?: string;
  /** The least that its disk quota may be. Null is for Slipway's own unpacking, which has none. */
  diskMib?: number | null;
  supply?: Supply;
  /** The default is that of tasks. */
  policy?: PolicyName;
};

/**
 * One directory with all that a task, a check or a build has: `files` (the workspace, the home directory and with an
 * image the system), `store` (checkpoints), `codex` (the thread), `tmp`, `given` and `outfit`. The runner opens nothing in the
 * parts that a sandbox can write.
 */
export class Workspace {
  readonly site: Site;
  readonly build: BuildOrder;
  readonly ground: Ground;
  readonly folders: Folder[];
  readonly network: SharedNetwork;
  readonly services: Services;
  readonly fitting = new Fitting(this);
  /** Those that checking out or restoring has made differ from the snapshot's, for maintenance to follow. */
  readonly changedLockFiles = new Set<string>();
  /** A task that takes a standby over puts its own here. */
  supply: Supply;
  /** Where it was last checked out. */
  at: Base;
  confinement: Confinement | undefined;
  #directory: string;
  #isMounted = false;

  private constructor(site: Site, build: BuildOrder, ground: Ground, placing: Placing) {
    this.site = site;
    this.build = build;
    this.ground = ground;
    this.folders = foldersOf(build.spec);
    this.network = new SharedNetwork(site, () => this.doors(placing.policy ?? "taskNetwork"));
    this.services = new Services(this);
    this.supply = placing.supply ?? new Supply();
    this.at = ground.base;
    this.#directory = placing.directory ?? site.disk.scratch();
  }

  /** A view of `ground`, which it disposes of when it is closed. */
  static async on(site: Site, build: BuildOrder, ground: Ground, placing: Placing = {}): Promise<Workspace> {
    const workspace = new Workspace(site, build, ground, placing);
    try {
      await workspace.#open(placing);
      return workspace;
    } catch (error) {
      await (placing.directory ? workspace.close() : workspace.discard());
      throw error;
    }
  }

  async #open({ diskMib = 0 }: Placing): Promise<void> {
    const { launcher, disk, defaults } = this.site;
    fs.mkdirSync(this.path("given"), { recursive: true });
    this.give("git-remotes", doorSettings(this.mirrors, this.#remotes));
    this.fitting.open();
    if (defaults && launcher.enclose) {
      const resources = { ...defaults, ...this.build.spec.resources };
      const volume =
        diskMib === null ? undefined : await Volume.open(this.#directory, Math.max(diskMib, resources.diskMib));
      this.confinement = new Confinement(resources, launcher.enclose(resources), volume);
      // Even mounting an overlay takes an inode.
      this.confinement.makeRoom();
    }
    this.#isMounted = await openView(disk, this.#directory, this.ground.lowers, this.#holder);
    const own = this.ground.lowers.length === 0 ? Object.values(this.roots) : [];
    for (const directory of [...own, this.path("store"), this.codexHome, this.tmp]) launcher.makeWritable(directory);
  }

  /** Where the first repository is inside a sandbox. */
  get repository(): string {
    return repositoryPath(this.build.spec);
  }

  get outfit(): Outfit {
    return this.supply.provisions.outfit;
  }

  /** A provider's web search reaches any site, so only a policy that does too allows it. */
  get maySearch(): boolean {
    return this.build.spec.taskNetwork === "public" && !this.build.untrusted;
  }

  get mirrors(): Mirrors {
    return this.site.mirrors(this.build.team);
  }

  get mirrorMounts(): Mount[] {
    return this.folders.flatMap(({ url, suffix }) =>
      url ? { source: this.mirrors.directory(url), target: `/slipway/mirror${suffix}` } : [],
    );
  }

  get codexHome(): string {
    return path.join(this.#holder, "codex");
  }

  get tmp(): string {
    return path.join(this.#holder, "tmp");
  }

  /** If its files are an overlay: where all that was written to them is. */
  get upper(): string | undefined {
    return this.#isMounted ? path.join(this.#holder, "upper") : undefined;
  }

  /** The top directories of its files. */
  get roots(): Roots {
    return this.#rootsIn(this.path("files"));
  }

  /** What a tenant's commands see. */
  get mounts(): Mount[] {
    return [
      { source: this.path("files/workspace"), target: guest.workspace, writable: true },
      { source: this.path("files/home"), target: guest.home, writable: true },
      { source: this.tmp, target: "/tmp", writable: true },
      { source: this.path("given"), target: guest.given },
    ];
  }

  /** The world of a tenant's programs, the same in setup, tasks and checks. */
  get world(): Omit<SandboxDescription, "command"> {
    const { HOME: _, ...fromImage } = this.ground.image?.variables ?? {};
    return {
      mounts: this.mounts,
      variables: tenantVariables({ ...fromImage, ...this.build.spec.variables, ...this.supply.provisions.variables }),
      system: this.roots.root,
      enclosure: this.confinement?.enclosure,
    };
  }

  /** Where all that a sandbox writes ends up. */
  get #holder(): string {
    return this.confinement?.volume?.path ?? this.#directory;
  }

  get #remotes(): string[] {
    return [...this.build.spec.repositories.map(({ url }) => url), ...this.ground.submodules];
  }

  #rootsIn(files: string): Roots {
    const names = ["workspace", "home", ...(this.ground.image ? ["root"] : [])];
    return Object.fromEntries(names.map((name) => [name, path.join(files, name)]));
  }

  /** New ways out, under one of the environment's two policies. */
  doors(policy: PolicyName): Record<number, Door> {
    const { network, edge } = this.site;
    const { [policy]: mode, allowedHosts } = withDefaults(this.build.spec);
    const way = { network, policy: { mode, hosts: allowedHosts }, supply: () => this.supply };
    const gate = Gate.under(network, way.policy, way.supply);
    const servers = serverDoor({ ...way, renew: (...renewal) => edge.renewServerToken(this.build.team, ...renewal) });
    const tokens = (): Record<string, string> => this.supply.provisions.repositoryTokens;
    const remotes = { network, mirrors: this.mirrors, allowedHosts, urls: this.#remotes, tokens };
    return { ...waysOut(gate, allowedHosts), [guest.gitPort]: gitDoor(remotes), [guest.serverPort]: servers };
  }

  path(name: string): string {
    return path.join(this.#directory, name);
  }

  /** Puts a file where the sandbox can read it. */
  give(name: string, content: string): void {
    fs.writeFileSync(this.path(`given/${name}`), content);
  }

  /** The bytes in files that were written since `time`. */
  async writtenSince(time: number): Promise<number> {
    const mounts = [...this.mounts, { source: this.codexHome, target: guest.codexHome }];
    const job: Job = { script: ["written.sh", String(time / 1000)], mounts };
    return Number(await expectJob(this.site.launcher, job, "sandbox_failed", "measure the files"));
  }

  /** Stores how its files differ from its ground. Nothing may be writing to them. */
  async pack(transfer: Transfer<PartStore>): Promise<Layer & Stored> {
    const { lowers } = this.ground;
    const [lower] = lowers;
    if (!lower) return packAll(this.roots, transfer);
    const listing = [this.path(LISTING)].find((file) => fs.existsSync(file));
    if (lowers.length === 1) return packChanges(this.roots, { roots: this.#rootsIn(lower), listing }, transfer);
    await using untouched = this.site.disk.scratchDirectory();
    const files = path.join(untouched.path, "files");
    await mountOverlay(files, lowers);
    return await packChanges(this.roots, { roots: this.#rootsIn(files) }, transfer).finally(() => unmount(files));
  }

  /** Moves the workspace out of the scratch space. Mounts and running sandboxes follow it. */
  keepAt(directory: string): void {
    fs.mkdirSync(path.dirname(directory), { recursive: true });
    fs.renameSync(this.#directory, directory);
    this.#directory = directory;
    this.confinement?.volume?.moveTo(directory);
  }

  /** Keeps a workspace that has no volume as a layer for others to start from. */
  async freezeAt(directory: string): Promise<void> {
    const wasMounted = this.#isMounted;
    await this.close();
    await Promise.all(
      ["tmp", "codex", "given", "outfit", "work"].map((name) => this.site.disk.remove(this.path(name))),
    );
    if (wasMounted) fs.renameSync(this.path("upper"), this.path("files"));
    this.keepAt(directory);
  }

  async close(): Promise<void> {
    using _ = this.ground;
    await Promise.all([this.services.stop(), this.fitting.settled()]);
    if (this.#isMounted) await unmount(this.path("files"));
    this.#isMounted = false;
    await this.confinement?.close();
  }

  async discard(): Promise<void> {
    await this.close();
    await this.site.disk.remove(this.#directory);
  }
}
