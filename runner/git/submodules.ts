import path from "node:path";
import { messageOf } from "../../protocol/errors.ts";
import { isLocalRepository, overHttps, repositoryUrlFault } from "../../protocol/repositories.ts";
import type { Asking, Mirrors } from "./mirrors.ts";

const DEEPEST = 8;

/** `directory` is where Git keeps it, under the outermost repository's .git. `url` is as Git will spell it there. */
export type Submodule = { directory: string; url: string };

type Search = { mirrors: Mirrors; asking: Asking; say(line: string): void };

/** Where the runner fetches a repository that a .gitmodules file names. */
export const addressOf = (url: string): string => overHttps(url) ?? url;

/** Mirrors a commit's submodules, and theirs, each before its own. Only a local repository can lead to a local path. */
export async function mirrorSubmodules(
  search: Search,
  parent: string,
  commit: string,
  depth = 1,
): Promise<Submodule[]> {
  const { mirrors, asking, say } = search;
  const found: Submodule[] = [];
  for (const declared of depth > DEEPEST ? [] : await mirrors.submodules(addressOf(parent), commit)) {
    const url = resolveUrl(parent, declared.url);
    if (isLocalRepository(url) ? !isLocalRepository(parent) : repositoryUrlFault(addressOf(url))) continue;
    say(`Fetching the submodule ${url}`);
    try {
      await mirrors.fetchAll(addressOf(url), null, asking);
    } catch (error) {
      asking.signal.throwIfAborted();
      // Setup may not want this one, or may have a way of its own.
      say(messageOf(error));
      continue;
    }
    const directory = `modules/${declared.name}`;
    const inner = await mirrorSubmodules(search, url, declared.commit, depth + 1);
    found.push({ directory, url }, ...inner.map((each) => ({ ...each, directory: `${directory}/${each.directory}` })));
  }
  return found;
}

function resolveUrl(parent: string, url: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const [, site = "", place = ""] = parent.match(/^(\w+:\/\/[^/]*|[^/]+:)?(.*)$/) ?? [];
  return site + path.posix.join(place, url).replace(/\/$/, "");
}
