import path from "node:path";
import { messageOf } from "../../protocol/errors.ts";
import { isLocalRepository } from "../../protocol/repositories.ts";
import type { Mirrors } from "./mirrors.ts";

/** `directory` is where Git keeps it, under the outermost repository's .git. */
export type LocalSubmodule = { directory: string; url: string };

type Search = { mirrors: Mirrors; signal: AbortSignal; say(line: string): void };

/**
 * Mirrors the local repositories that a commit of a local repository has as submodules, and theirs, each before its
 * own. Whatever is remote ends the search, so no remote's .gitmodules can make the runner read a local path.
 */
export async function mirrorLocalSubmodules(search: Search, parent: string, commit: string): Promise<LocalSubmodule[]> {
  if (!isLocalRepository(parent)) return [];
  const { mirrors, signal, say } = search;
  const found: LocalSubmodule[] = [];
  for (const declared of await mirrors.submodules(parent, commit)) {
    const url = resolveUrl(parent, declared.url);
    if (!isLocalRepository(url)) continue;
    say(`Fetching the submodule ${url}`);
    try {
      await mirrors.fetchAll(url, signal);
    } catch (error) {
      signal.throwIfAborted();
      // Setup may not want this one.
      say(messageOf(error));
      continue;
    }
    const directory = `modules/${declared.name}`;
    const inner = await mirrorLocalSubmodules(search, url, declared.commit);
    found.push({ directory, url }, ...inner.map((each) => ({ ...each, directory: `${directory}/${each.directory}` })));
  }
  return found;
}

function resolveUrl(parent: string, url: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const scheme = parent.startsWith("file://") ? "file://" : "";
  return scheme + path.resolve(parent.slice(scheme.length), url);
}
