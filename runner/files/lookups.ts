import { z } from "zod";
import type { FileMatches, Lookup, Skills } from "../../protocol/files.ts";
import type { AppServer } from "../codex/app-server.ts";
import { listDirectory } from "./codex-files.ts";

const MATCHES = 50;
const SKILLS = 500;
const IN_GIT = /(^|\/)\.git(\/|$)/;

const Clipped = z.string().transform((text) => text.slice(0, 1000));
const Path = z.string().max(4096);
const Found = z.object({
  files: z.array(
    z.object({ path: Path, match_type: z.string(), indices: z.array(z.number().int().min(0)).max(4096).nullish() }),
  ),
});
const SkillLists = z.object({
  data: z.array(
    z.object({
      skills: z.array(
        z.object({ name: Clipped, description: Clipped, path: Path, scope: Clipped, enabled: z.boolean() }),
      ),
    }),
  ),
});

export function lookUp(appServer: AppServer, lookup: Lookup, repository: string): Promise<FileMatches | Skills> {
  return lookup.ask === "searchFiles"
    ? searchFiles(appServer, repository, lookup.query.trim())
    : listSkills(appServer, lookup.directory ?? repository);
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

export async function enabledSkills(appServer: AppServer, directory: string): Promise<Skills["skills"]> {
  const { data } = SkillLists.parse(await appServer.call("skills/list", { cwds: [directory], forceReload: true }));
  return data.flatMap(({ skills }) => skills).flatMap(({ enabled, ...skill }) => (enabled ? skill : []));
}

async function listSkills(appServer: AppServer, directory: string): Promise<Skills> {
  return { skills: (await enabledSkills(appServer, directory)).slice(0, SKILLS) };
}
