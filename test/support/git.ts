import { execFileSync } from "node:child_process";
import path from "node:path";
import { type Files, scratchDirectory, scratchFile, writeFiles } from "./scratch.ts";

const GIT_ENVIRONMENT = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.test",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.test",
};

/** Runs Git without the developer's own settings, and gives its trimmed output. */
export function git(directory: string, ...args: string[]): string {
  const options = { cwd: directory, env: GIT_ENVIRONMENT, maxBuffer: Number.POSITIVE_INFINITY };
  return execFileSync("git", args, { ...options, encoding: "utf8", stdio: "pipe" }).trim();
}

/** A bare repository on this machine. */
export class Remote {
  readonly url: string;
  readonly defaultBranch: string;

  /** Without `files` it has no commit. */
  constructor(files?: Files, { name = "app", defaultBranch = "main" } = {}) {
    this.url = path.join(scratchDirectory(), `${name}.git`);
    this.defaultBranch = defaultBranch;
    git("/", "init", "--bare", `--initial-branch=${defaultBranch}`, this.url);
    if (files) this.commit(files);
  }

  /** A fresh working copy: of `branch` if the remote has it, else of the default branch. */
  clone(branch = this.defaultBranch): string {
    const directory = scratchDirectory();
    const exists = git(this.url, "branch", "--list", branch) !== "";
    git(directory, "clone", ...(exists ? ["--branch", branch] : []), this.url, ".");
    return directory;
  }

  /** Adds a commit to `branch`, which starts from the default branch if it is new, and gives its id. */
  commit(files: Files, branch = this.defaultBranch): string {
    const directory = this.clone(branch);
    writeFiles(directory, files);
    git(directory, "add", "--all");
    git(directory, "commit", "--allow-empty", "--message", "Update files");
    git(directory, "push", "origin", `HEAD:refs/heads/${branch}`);
    return git(directory, "rev-parse", "HEAD");
  }

  /** A fresh working copy with `patch` applied. */
  apply(patch: string | Uint8Array, branch?: string): string {
    const directory = this.clone(branch);
    git(directory, "apply", scratchFile("change.patch", patch));
    return directory;
  }
}

/** Makes the tip of `inner` the submodule `name` of `outer`. */
export function pin(outer: Remote, name: string, inner: Remote, url = inner.url): void {
  const clone = outer.clone();
  git(clone, "config", "--file", ".gitmodules", `submodule.${name}.path`, name);
  git(clone, "config", "--file", ".gitmodules", `submodule.${name}.url`, url);
  git(clone, "add", ".gitmodules");
  git(clone, "update-index", "--add", "--cacheinfo", `160000,${git(inner.url, "rev-parse", "main")},${name}`);
  git(clone, "commit", "--message", `Pin ${name}`);
  git(clone, "push");
}
