import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { packZip } from "../../protocol/archives.ts";
import { isWithin, Packing, realPath } from "../extensions/folders.ts";
import { wrongUsage } from "../flags.ts";
import { progress, shownPath } from "../terminal.ts";

const FILES = ["config.toml", "AGENTS.md", "AGENTS.override.md"];

/** What stays on the laptop even if a skill links to it. */
const PRIVATE = ["auth.json", ".credentials.json", "history.jsonl", "sessions", "archived_sessions", "skills/.system"];

const DEEPEST_SKILL = 6;

/** The folders that hold a SKILL.md, by their paths from `root`. As in Codex, hidden ones do not count. */
function skillsIn(root: string, parts: string[] = []): string[][] {
  const folder = path.join(root, ...parts);
  const real = realPath(folder);
  if (!real || !fs.statSync(real).isDirectory() || parts.length > DEEPEST_SKILL) return [];
  if (fs.existsSync(path.join(real, "SKILL.md"))) return [parts];
  const names = fs.readdirSync(real).filter((name) => !name.startsWith("."));
  return names.sort().flatMap((name) => skillsIn(root, [...parts, name]));
}

function addSkills(packing: Packing, roots: string[]): void {
  const taken = new Map<string, string | undefined>();
  for (const root of roots) {
    for (const parts of skillsIn(root)) {
      const [folder, name] = [path.join(root, ...parts), ["skills", ...parts].join("/")];
      const real = realPath(folder);
      // One root often links to the other's skills.
      if (taken.values().some((other) => other === real)) continue;
      if (taken.has(name)) progress(`Left out ${shownPath(folder)}: another skill has that name.`);
      else packing.add(folder, name);
      if (!taken.has(name)) taken.set(name, real);
    }
  }
}

/** A ZIP archive of a Codex home's configuration, instructions and skills, and of nothing else in it. */
export function packLaptop(directory: string | undefined): Uint8Array<ArrayBuffer> {
  const home = directory ?? (process.env.CODEX_HOME || path.join(os.homedir(), ".codex"));
  const realHome = realPath(home);
  const barred = PRIVATE.flatMap((name) => realPath(path.join(home, name)) ?? []);
  const packing = new Packing(
    (real) => !barred.some((each) => isWithin(each, real)) && !(realHome && isWithin(real, realHome)),
  );
  for (const name of FILES) if (fs.existsSync(path.join(home, name))) packing.add(path.join(home, name), name);
  addSkills(packing, [path.join(home, "skills"), ...(directory ? [] : [path.join(os.homedir(), ".agents", "skills")])]);
  if (packing.files.size > 0) return packZip(packing.files);
  throw wrongUsage(
    `There is no config.toml, AGENTS.md or skill in ${shownPath(home)}.`,
    "Name Codex's home directory.",
  );
}
