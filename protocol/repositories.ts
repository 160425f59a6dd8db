import { WORKSPACE } from "./paths.ts";
import { sample } from "./sample.ts";

export function isLocalRepository(url: string): boolean {
  return url.startsWith("/") || url.startsWith("file://");
}

/** The folder under /workspace that a repository gets: the name that `git clone` would give it. */
export function repositoryName(url: string): string {
  const last =
    url
      .replace(/(\/?\.git)?\/*$/, "")
      .split(/[/:]/)
      .at(-1) ?? "";
  return (
    last
      .replace(/[^\p{L}\p{N}._-]+/gu, "-")
      .replace(/^[.-]+/, "")
      .slice(0, 60) || "repository"
  );
}

/** Where an environment's repository is inside a sandbox. */
export function repositoryPath({ repositories }: { repositories: { url: string }[] }): string {
  return `${WORKSPACE}/${repositoryName(repositories[0]?.url ?? "")}`;
}

/** Why Slipway cannot fetch from `url`, if it cannot. */
export function repositoryUrlFault(url: string): string | undefined {
  if (/\p{Cc}/u.test(url)) return "contains a control character";
  if (url === sample.repositoryUrl || isLocalRepository(url)) return undefined;
  const ssh = url.match(/^(?:ssh:\/\/)?[\w.-]+@([\w.-]+)(?::\d+\/|[:/])(.+)$/);
  if (ssh) return `is an SSH address, and runners hold no SSH key; use https://${ssh[1]}/${ssh[2]}`;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) return "must be an http or https URL, or an absolute local path";
  const { username, password } = new URL(url);
  if (username || password) return "must not contain a user name or a token, because every task could read it";
  return undefined;
}
