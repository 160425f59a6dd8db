import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import type { Base } from "../../protocol/environments.ts";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { isLocalRepository } from "../../protocol/repositories.ts";
import { sample } from "../../protocol/sample.ts";
import type { Network } from "../egress/network.ts";
import { unlessAborted } from "../failures.ts";
import { sampleFiles } from "../scripted/sample.ts";
import type { History } from "../snapshots/manifest.ts";
import { type GitCall, git, gitInto, throughProxy, unreachable } from "./remote.ts";
import { findTip } from "./tips.ts";

/** Checkpoints borrow a mirror's objects, so nothing may ever be collected from it. */
const CONFIGURATION = `[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n[safe]\n\tdirectory = *\n[http]\n\tlowSpeedLimit = 1\n\tlowSpeedTime = 60\n`;

const REFSPECS = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];

type Submodule = { name: string; url: string; commit: string };

/** A team's bare copies of its remotes. Sandboxes clone from these, so they never need to reach a remote themselves. */
export class Mirrors {
  readonly #root: string;
  readonly #network: Network;
  readonly #allowsLocal: boolean;
  readonly #turns = new Map<string, Promise<unknown>>();
  #sample: Promise<string> | undefined;

  constructor(root: string, network: Network, allowsLocal: boolean) {
    this.#root = root;
    this.#network = network;
    this.#allowsLocal = allowsLocal;
    fs.mkdirSync(root, { recursive: true });
    fs.writeFileSync(this.#configFile, CONFIGURATION);
    fs.writeFileSync(path.join(root, "ca.pem"), network.caBundle());
  }

  get #configFile(): string {
    return path.join(this.#root, "gitconfig");
  }

  directory(url: string): string {
    return path.join(this.#root, `${hash("sha256", url).slice(0, 32)}.git`);
  }

  tip(url: string, branch: string | null): Promise<Base> {
    return findTip(url, branch, async (options, ...patterns) => {
      const signal = AbortSignal.timeout(limits.remoteAnswerMs);
      return this.#remote(url, (address) => ({
        args: ["ls-remote", ...options, "--", address, ...patterns],
        signal,
      })).catch((error) => {
        throw signal.aborted ? unreachable(url, `no answer in ${limits.remoteAnswerMs / 1000} s`) : error;
      });
    });
  }

  /** Fetches every branch and tag, and gives the default branch's tip. */
  async fetchAll(url: string, signal: AbortSignal, onProgress?: (text: string) => void): Promise<Base> {
    const tip = await unlessAborted(this.tip(url, null), signal);
    return this.#inTurn(url, signal, async () => {
      const base = await this.#fetch(url, tip, { signal, onProgress });
      await this.#inMirror(url, "symbolic-ref", "HEAD", `refs/heads/${base.branch}`);
      return base;
    });
  }

  /** Fetches every branch and tag, and gives one branch's tip, which may have moved again. */
  fetchBranch(url: string, tip: Base, signal: AbortSignal): Promise<Base> {
    return this.#inTurn(url, signal, () => this.#fetch(url, tip, { signal }));
  }

  /** The submodules of a commit. None if the mirror lacks it, or its .gitmodules cannot be read. */
  async submodules(url: string, commit: string): Promise<Submodule[]> {
    const read = ["config", "--null", "--no-includes", "--blob", `${commit}:.gitmodules`, "--list"];
    const listing = await this.#inMirror(url, ...read).catch(() => "");
    const settings = new Map(
      [...listing.matchAll(/([^\n\0]*)\n([^\0]*)\0/g)].map(([, key = "", value]) => [key, value]),
    );
    const submodules: Submodule[] = [];
    for (const [key, address] of settings) {
      const name = key.match(/^submodule\.(.+)\.url$/)?.[1];
      const place = settings.get(`submodule.${name}.path`);
      if (!name || !place || !address || /\p{Cc}/u.test(address) || name.split("/").includes("..")) continue;
      const entry = await this.#inMirror(url, "ls-tree", commit, "--", place).catch(() => "");
      const pinned = entry.match(/^160000 commit (\w+)/)?.[1];
      if (pinned) submodules.push({ name, url: address, commit: pinned });
    }
    return submodules;
  }

  async create(url: string): Promise<void> {
    if (!fs.existsSync(path.join(this.directory(url), "objects")))
      await this.#inMirror(url, "init", "--quiet", "--bare", "--template=");
  }

  /** The commits whose parents the remote did not have. */
  shallowCommits(url: string): string[] {
    const file = path.join(this.directory(url), "shallow");
    return fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  }

  /** Passes `read` a pack of these revisions, as `git rev-list` takes them. */
  pack<Output>(url: string, revisions: string[], read: (pack: Readable) => Promise<Output>): Promise<Output> {
    const args = [
      "--git-dir",
      this.directory(url),
      "pack-objects",
      "--quiet",
      "--revs",
      "--stdout",
      "--delta-base-offset",
      "--window=0",
    ];
    return gitInto(this.#configFile, { args, input: Readable.from(`${revisions.join("\n")}\n`) }, read);
  }

  /** Takes in a branch's commits from another runner, unless it has them. The branch moves only forwards. */
  adopt(url: string, branch: string, { commits, shallow }: History, pack: () => Readable): Promise<void> {
    const succeeds = (...args: string[]): Promise<boolean> =>
      this.#inMirror(url, ...args).then(
        () => true,
        () => false,
      );
    const ref = `refs/heads/${branch}`;
    return this.#inTurn(url, new AbortController().signal, async () => {
      await this.create(url);
      if (!(await succeeds("rev-list", "--quiet", "--objects", ...commits, "--not", "--all"))) {
        const ends = [...new Set([...this.shallowCommits(url), ...shallow])];
        if (ends.length > 0) fs.writeFileSync(path.join(this.directory(url), "shallow"), `${ends.join("\n")}\n`);
        await this.#git({ args: ["--git-dir", this.directory(url), "index-pack", "--stdin"], input: pack() });
      }
      for (const commit of commits) {
        const isAhead =
          !(await succeeds("rev-parse", "--verify", ref)) ||
          (await succeeds("merge-base", "--is-ancestor", ref, commit));
        if (isAhead) await succeeds("update-ref", ref, commit);
      }
    });
  }

  async #fetch(url: string, tip: Base, call: Pick<GitCall, "onProgress" | "signal">): Promise<Base> {
    await this.create(url);
    if (tip.commit === null) return tip;
    // Pruning comes first, which makes way for a branch `a/b` that has replaced `a`.
    const options = ["--prune", "--update-shallow", "--no-tags", "--no-write-fetch-head", "--quiet"];
    if (call.onProgress) options.push("--progress");
    await this.#remote(url, (address) => ({
      ...call,
      args: ["--git-dir", this.directory(url), "fetch", ...options, "--", address, ...REFSPECS],
    }));
    const commit = await this.#inMirror(url, "rev-parse", "--verify", `refs/heads/${tip.branch}`);
    return { branch: tip.branch, commit: commit.trim() };
  }

  /** Two fetches into one repository would fight over its refs. */
  #inTurn<Result>(url: string, signal: AbortSignal, fetch: () => Promise<Result>): Promise<Result> {
    const result = (this.#turns.get(url) ?? Promise.resolve()).then(fetch, fetch);
    this.#turns.set(url, result);
    return unlessAborted(result, signal);
  }

  #inMirror(url: string, ...args: string[]): Promise<string> {
    return this.#git({ args: ["--git-dir", this.directory(url), ...args] });
  }

  async #remote(url: string, describe: (address: string) => GitCall): Promise<string> {
    if (isLocalRepository(url) && !this.#allowsLocal) {
      throw new SlipwayError(
        "forbidden",
        `This runner does not read local paths such as ${url}.`,
        "Give an https URL.",
      );
    }
    const address = url === sample.repositoryUrl ? await this.#sampleRepository() : url;
    const call = describe(address);
    const run = (variables: Record<string, string>): Promise<string> =>
      this.#git({ ...call, variables: { ...variables, GIT_SSL_CAINFO: path.join(this.#root, "ca.pem") } });
    try {
      return await (isLocalRepository(address)
        ? run({ GIT_ALLOW_PROTOCOL: "file" })
        : throughProxy(this.#network, run));
    } catch (error) {
      throw error instanceof SlipwayError ? error : unreachable(url, messageOf(error));
    }
  }

  #sampleRepository(): Promise<string> {
    const directory = path.join(this.#root, "sample");
    const create = async (): Promise<string> => {
      for (const [name, content] of Object.entries(sampleFiles)) {
        fs.mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
        fs.writeFileSync(path.join(directory, name), content);
      }
      const inSample = (...args: string[]): Promise<string> =>
        this.#git({
          args: ["-C", directory, "-c", "user.name=Slipway", "-c", "user.email=sample@slipway.invalid", ...args],
        });
      await inSample("init", "--initial-branch", "main");
      await inSample("add", "--all");
      if (await inSample("status", "--porcelain")) await inSample("commit", "--message", "Add the sample project");
      return directory;
    };
    this.#sample ??= create();
    return this.#sample;
  }

  #git(call: GitCall): Promise<string> {
    return git(this.#configFile, call);
  }
}
