import fs from "node:fs/promises";
import path from "node:path";
import { unpackZip } from "../../protocol/archives.ts";
import type { Site } from "../site.ts";

async function fetchBundle(site: Site, team: string, bundle: string): Promise<void> {
  await using scratch = site.disk.scratchDirectory();
  const made = path.join(scratch.path, "bundle");
  await fs.mkdir(path.join(made, "files"), { recursive: true });
  for (const [name, content] of unpackZip(await site.edge.bundle(team, bundle))) {
    const file = path.join(made, "files", name);
    await fs.mkdir(path.dirname(file), { recursive: true });
    // Many archives lose their modes, and a skill's scripts have to run.
    await fs.writeFile(file, content, { mode: 0o755 });
  }
  await fs.rename(made, site.disk.bundle(team, bundle));
}

/** Puts the files of a skill, a plugin or a memory into a new directory, as links to the runner's one copy. */
export async function linkBundle(site: Site, team: string, bundle: string, target: string): Promise<void> {
  const directory = site.disk.bundle(team, bundle);
  using _ = await site.cache.obtain(directory, () => fetchBundle(site, team, bundle));
  const source = path.join(directory, "files");
  await fs.mkdir(target, { recursive: true });
  for (const entry of await fs.readdir(source, { recursive: true, withFileTypes: true })) {
    const from = path.join(entry.parentPath, entry.name);
    const to = path.join(target, path.relative(source, from));
    await (entry.isDirectory() ? fs.mkdir(to, { recursive: true }) : fs.link(from, to));
  }
}
