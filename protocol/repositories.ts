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

type HasRepositories = { repositories: { url: string }[] };

/** An environment without a repository has one plain folder. */
export function folderNames({ repositories }: HasRepositories): string[] {
  return repositories.length > 0 ? repositories.map(({ url }) => repositoryName(url)) : ["files"];
}

/** Where an environment's first repository is inside a sandbox. Setup, checks and turns work there. */
export function repositoryPath(spec: HasRepositories): string {
  return `${WORKSPACE}/${folderNames(spec)[0]}`;
}

/** The https address that forges serve beside an SSH one. Nothing for any other address. */
export function overHttps(url: string): string | undefined {
  const ssh = url.match(/^(?:ssh:\/\/)?[\w.-]+@([\w.-]+)(?::\d+\/|[:/])(.+)$/);
  return ssh ? `https://${ssh[1]}/${ssh[2]}` : undefined;
}

/** Why Slipway cannot fetch from `url`, if it cannot. */
export function repositoryUrlFault(url: string): string | undefined {
  if (/\p{Cc}/u.test(url)) return "contains a control character";
  if (url === sample.repositoryUrl || isLocalRepository(url)) return undefined;
  if (overHttps(url)) return `is an SSH address, and runners hold no SSH key; use ${overHttps(url)}`;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) return "must be an http or https URL, or an absolute local path";
  const { username, password } = new URL(url);
  if (username || password)
    return "must not contain a user name or a token, because every task could read it; save a repository token";
  return undefined;
}

/** The same for the ways in which one repository's address is usually written. */
export const bareUrl = (url: string): string => url.replace(/(\.git)?\/*$/, "");

/** Forges pay no heed to case. */
export const isSameRepository = (one: string, other: string): boolean =>
  bareUrl(one).toLowerCase() === bareUrl(other).toLowerCase();
