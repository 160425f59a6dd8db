import path from "node:path";
import type { Mirrors } from "../git/mirrors.ts";
import type { Mount } from "../sandbox/description.ts";

/** A sandbox sees no host path, so it gets a local repository's mirror, read-only, in that repository's place. */
export function mirrorMount(mirrors: Mirrors, url: string): Mount {
  const source = mirrors.directory(url);
  return { source, target: `/slipway/remotes/${path.basename(source)}` };
}

/** The Git settings that lead from these local repositories' addresses to their mirrors. */
export function mirrorSettings(mirrors: Mirrors, urls: string[]): string {
  const sections = urls.map((url) => {
    const bare = url.replace(/^file:\/\/|\/+$/g, "");
    const rules = [bare, `file://${bare}`].map((spelling) => `\tinsteadOf = "${spelling.replace(/["\\]/g, "\\$&")}"\n`);
    return `[url "file://${mirrorMount(mirrors, url).target}"]\n${rules.join("")}`;
  });
  // Without this, Git refuses local submodules.
  return urls.length > 0 ? `[protocol "file"]\n\tallow = always\n${sections.join("")}` : "";
}
