import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { Base } from "../../protocol/environments.ts";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { isLocalRepository } from "../../protocol/repositories.ts";
import { sample } from "../../protocol/sample.ts";
import type { Network } from "../egress/network.ts";
import { unlessAborted } from "../failures.ts";
import { sampleFiles } from "../scripted/sample.ts";
import { type GitCall, git, throughProxy, unreachable } from "./remote.ts";
import { findTip } from "./tips.ts";

/** Checkpoints borrow a mirror's objects, so nothing may ever be collected from it. */
const CONFIGURATION = `[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n[safe]\n\tdirectory = *\n[http]\n\tlowSpeedLimit = 1\n\tlowSpeedTime = 60\n`;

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
    fs.writeFileSync(path.join(root, "gitconfig"), CONFIGURATION);
    fs.writeFileSync(path.join(root, "ca.pem"), network.caBundle());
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
  async fetchAll(url: string, signal: AbortSignal, onProgress: (text: string) => void): Promise<Base> {
    const tip = await unlessAborted(this.tip(url, null), signal);
    return this.#fetch(url, tip, ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"], { signal, onProgress });
  }

  /** Fetches one branch, and gives its tip, which may have moved again. */
  fetchBranch(url: string, tip: Base, signal: AbortSignal): Promise<Base> {
    return this.#fetch(url, tip, [`+refs/heads/${tip.branch}:refs/heads/${tip.branch}`], { signal });
  }

  #fetch(
    url: string,
    tip: Base,
    refspecs: string[],
    call: Pick<GitCall, "onProgress"> & { signal: AbortSignal },
  ): Promise<Base> {
    const mirror = ["--git-dir", this.directory(url)];
    const fetch = async (): Promise<Base> => {
      if (!fs.existsSync(path.join(this.directory(url), "objects")))
        await this.#git({ args: [...mirror, "init", "--quiet", "--bare", "--template="] });
      if (tip.commit === null) return tip;
      await this.#clearTheWay(url, tip.branch);
      const options = [
        "--prune",
        "--update-shallow",
        "--no-tags",
        "--no-write-fetch-head",
        "--quiet",
        ...(call.onProgress ? ["--progress"] : []),
      ];
      await this.#remote(url, (address) => ({
        ...call,
        args: [...mirror, "fetch", ...options, "--", address, ...refspecs],
      }));
      const commit = await this.#git({ args: [...mirror, "rev-parse", "--verify", `refs/heads/${tip.branch}`] });
      return { branch: tip.branch, commit: commit.trim() };
    };
    // Two fetches into one repository would fight over its refs.
    const result = (this.#turns.get(url) ?? Promise.resolve()).then(fetch, fetch);
    this.#turns.set(url, result);
    return unlessAborted(result, call.signal);
  }

  /** A branch `a` that the remote has since replaced by `a/b`, or the reverse, would block the fetch. */
  async #clearTheWay(url: string, branch: string): Promise<void> {
    const mirror = ["--git-dir", this.directory(url)];
    const wanted = `refs/heads/${branch}`;
    const refs = await this.#git({
      args: [...mirror, "for-each-ref", "--format=%(refname)", `refs/heads/${branch.split("/")[0]}`],
    });
    for (const ref of refs
      .split("\n")
      .filter((name) => name && (name.startsWith(`${wanted}/`) || wanted.startsWith(`${name}/`)))) {
      await this.#git({ args: [...mirror, "update-ref", "-d", ref] });
    }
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
    return git(path.join(this.#root, "gitconfig"), call);
  }
}
