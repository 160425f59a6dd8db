import { z } from "zod";
import type { FileMatches, Lookup, Skills } from "../../protocol/files.ts";
import type { AppServer } from "../codex/app-server.ts";
import { readSkills } from "../extensions/findings.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import { listDirectory } from "./codex-files.ts";

const MATCHES = 50;
const SKILLS = 500;
const IN_GIT = /(^|\/)\.git(\/|$)/;

const Path = z.string().max(4096);
const Found = z.object({
  files: z.array(
    z.object({ path: Path, match_type: z.string(), indices: z.array(z.number().int().min(0)).max(4096).nullish() }),
  ),
});

export function lookUp(appServer: AppServer, lookup: Lookup, workspace: Workspace): Promise<FileMatches | Skills> {
  return lookup.ask === "searchFiles"
    ? searchFiles(appServer, workspace.repository, lookup.query.trim())
    : listSkills(appServer, workspace, lookup.directory);
}

/** With nothing to match, it offers the top of the repository. */
async function searchFiles(appServer: AppServer, repository: string, query: string): Promise<FileMatches> {
  const found =
    query === ""
      ? (await listDirectory(appServer, repository)).entries.map(({ name, kind }) => ({
          path: name,
          match_type: kind,
          indices: [],
        }))
      : Found.parse(await appServer.call("fuzzyFileSearch", { query, roots: [repository], cancellationToken: null }))
          .files;
  return {
    matches: found
      .filter(({ path }) => path !== "" && !IN_GIT.test(path))
      .slice(0, MATCHES)
      .map(({ path, match_type, indices }) => ({
        path,
        kind: match_type === "directory" ? "directory" : "file",
        indices: indices ?? [],
      })),
  };
}

async function listSkills(appServer: AppServer, workspace: Workspace, directory: string | undefined): Promise<Skills> {
  await workspace.fitting.refresh();
  const { skills } = await readSkills(appServer, workspace, directory);
  return {
    skills: skills.filter(({ enabled }) => enabled).slice(0, SKILLS),
    plugins: workspace.outfit.plugins.map((name) => ({ name, description: "" })),
  };
}
