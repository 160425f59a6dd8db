import fs from "node:fs";
import type { Command } from "commander";
import type { SavedExtensions } from "../../protocol/extensions.ts";
import { connect } from "../connection.ts";
import { JSON_FLAG, type JsonFlag, notEmpty, textFile, wrongUsage } from "../flags.ts";
import { requireScope, type ScopeFlags, withScope } from "../scope.ts";
import { breakSilence, shownPath } from "../terminal.ts";
import { reportSaved, saveExtension } from "./stored.ts";

// Skills and marketplaces, which are files here or in Git.

type Kind = "skills" | "marketplace";
type SourceFlags = ScopeFlags & JsonFlag & { ref?: string; path?: string };

async function send(kind: Kind, source: string, flags: SourceFlags): Promise<SavedExtensions> {
  const [place, { ref, path }] = [requireScope(flags), flags];
  const isHere = source === "-" || fs.existsSync(source);
  if (!isHere && !/^[^/\\]{2,}:/.test(source))
    throw wrongUsage(`There is no ${shownPath(source)} here.`, "Give a path that exists, or a Git URL with https://.");
  if (isHere && (ref || path)) throw wrongUsage("--ref and --path are for a Git URL.", "Leave them out.");
  const edge = await connect();
  using _ = breakSilence("Still fetching");
  if (!isHere) return await saveExtension(edge, place, { kind, git: { url: source, ref, path } });
  if (kind === "skills" && (source === "-" || (/\.md$/i.test(source) && fs.statSync(source).isFile())))
    return await saveExtension(edge, place, { kind: "skill", text: skillText(source) });
  if (source === "-") throw wrongUsage("A marketplace cannot come on standard input.", "Name its folder.");
  const bytes = (await import("./folders.ts")).archiveOf(source);
  return await edge.call("POST /teams/:team/extension-archives", { team: edge.team, query: { ...place, kind }, bytes });
}

/** Outside a flag's parser, Commander would not print its own error. */
function skillText(file: string): string {
  try {
    return textFile(file);
  } catch {
    throw wrongUsage(`${shownPath(file)} cannot be read as UTF-8 text.`, "Save it as UTF-8.");
  }
}

export function addFromSource(parent: Command, kind: Kind, sources: string): Command {
  return withScope(parent.command("add"))
    .argument("<source>", sources, notEmpty)
    .option("--ref <ref>", "a branch, a tag or a commit of a Git URL", notEmpty)
    .option("--path <folder>", "a folder of that repository", notEmpty)
    .option(...JSON_FLAG)
    .action(async (source: string, flags: SourceFlags) =>
      reportSaved(await send(kind, source, flags), requireScope(flags), flags),
    );
}
