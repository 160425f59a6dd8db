import { z } from "zod";
import { type Files, foldersWith, innerPath, textIn, within } from "../../protocol/archives.ts";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import {
  type DefinitionOf,
  ExtensionName,
  GitSource,
  type ListedPlugin,
  type PluginContents,
  Server,
} from "../../protocol/extensions.ts";
import { limits } from "../../protocol/limits.ts";
import { resolvePath } from "../../protocol/paths.ts";
import { parse } from "../http/input.ts";
import { CodexServer, inOwnTerms } from "./codex-servers.ts";
import { NpmSource } from "./npm-packages.ts";
import { describeSkill, SKILL_FILE } from "./skills.ts";

// Reads marketplaces and plugins in the layouts that Codex takes.

const MARKETPLACE_FILES = [".agents/plugins/marketplace.json", ".claude-plugin/marketplace.json"];
const PLUGIN_FILES = [".codex-plugin/plugin.json", ".claude-plugin/plugin.json"] as const;
const LISTED_SKILLS = 100;

const Text = z.string().transform((text) => text.slice(0, 300).toWellFormed());
const Json = z.record(z.string(), z.unknown());

const Origin = z
  .object({ source: z.string(), path: z.string(), url: z.string(), repo: z.string(), ref: z.string(), sha: z.string() })
  .partial()
  .loose();

const Entry = z.object({
  name: Text,
  category: Text.nullish(),
  policy: z.object({ installation: z.string().optional() }).optional(),
  source: z.union([z.string().transform((path): z.infer<typeof Origin> => ({ source: "local", path })), Origin]),
  /** With `false`, the entry may stand in for the plugin's own manifest. */
  strict: z.boolean().optional(),
  description: z.unknown().optional(),
  skills: z.unknown().optional(),
  mcpServers: z.unknown().optional(),
});
const Marketplace = z.object({ name: ExtensionName, plugins: z.array(Entry).max(limits.listedPlugins) });

const Manifest = z.object({
  version: Text.nullish(),
  description: Text.nullish(),
  interface: z.object({ shortDescription: Text.nullish() }).nullish(),
  skills: z.union([z.string(), z.array(z.string())]).default("skills"),
  mcpServers: z.union([z.string(), Json]).default(".mcp.json"),
  apps: z.string().default(".app.json"),
  hooks: z.unknown().optional(),
});

/** Where a listed plugin's files are: in a folder of the marketplace, in another repository, or in a package. */
export type PluginEntry = Omit<ListedPlugin, "contents"> & {
  folder?: string;
  git?: GitSource;
  npm?: NpmSource;
  manifest?: object | undefined;
};

function readJson<Schema extends z.ZodType>(files: Files, path: string, schema: Schema): z.output<Schema> | undefined {
  const text = textIn(files, path);
  try {
    return text === undefined ? undefined : parse(schema, JSON.parse(text), "It");
  } catch (error) {
    throw new SlipwayError(
      "invalid_request",
      `${path} cannot be read: ${messageOf(error)}`,
      "Correct it; nothing was changed.",
    );
  }
}

function entryOf({ category = null, policy, source, strict, ...own }: z.infer<typeof Entry>): PluginEntry {
  const entry = { name: own.name, category, obstacle: null, manifest: strict === false ? own : undefined };
  const barred = (obstacle: string): PluginEntry => ({ ...entry, obstacle });
  if (!ExtensionName.safeParse(own.name).success) return barred("Its name is not one that Codex takes.");
  if (policy?.installation === "NOT_AVAILABLE") return barred("Its marketplace has withdrawn it.");
  try {
    if (source.source === "local") return { ...entry, folder: innerPath(source.path ?? "") };
    if (source.source === "npm") return { ...entry, npm: parse(NpmSource, source, "Its source") };
    const address = source.url ?? source.repo;
    if (!address)
      return barred(`Its source is of the kind ${source.source}. Slipway installs from folders, Git and npm.`);
    const url = /^[\w.-]+\/[\w.-]+$/.test(address) ? `https://github.com/${address}` : address;
    return { ...entry, git: parse(GitSource, { url, path: source.path, ref: source.sha ?? source.ref }) };
  } catch (error) {
    return barred(messageOf(error));
  }
}

export function withManifest(files: Files, { manifest }: PluginEntry): Files {
  if (!manifest || PLUGIN_FILES.some((path) => files.has(path))) return files;
  return new Map(files).set(PLUGIN_FILES[0], new TextEncoder().encode(JSON.stringify(manifest)));
}

/** An archive may have the marketplace in a folder of its own. */
export function readMarketplace(all: Files): { name: string; root: string; files: Files; entries: PluginEntry[] } {
  for (const path of MARKETPLACE_FILES) {
    const [root] = foldersWith(all, path);
    const files = within(all, root ?? "");
    const marketplace = readJson(files, path, Marketplace);
    if (marketplace)
      return { name: marketplace.name, root: root ?? "", files, entries: marketplace.plugins.map(entryOf) };
  }
  throw new SlipwayError(
    "invalid_request",
    `There is no ${MARKETPLACE_FILES[0]} in it.`,
    "Give a marketplace's top folder.",
  );
}

/** With its paths leading into the plugin's folder. */
function located({ command, args, cwd, env, ...server }: CodexServer, root: string): CodexServer {
  const fill = (text: string): string => text.replace(/\$\{(CLAUDE_|CODEX_)?PLUGIN_ROOT\}/g, root);
  return {
    ...server,
    command: command && fill(command).replace(/^\.\//, `${root}/`),
    args: args.map(fill),
    cwd: cwd && resolvePath(root, fill(cwd)),
    env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, fill(value)])),
  };
}

/** `root` is where the files will be in a sandbox. */
export function readPlugin(
  files: Files,
  root: string,
): { contents: PluginContents; servers: Map<string, DefinitionOf<"server">> } {
  const manifest = PLUGIN_FILES.map((path) => readJson(files, path, Manifest)).find(Boolean);
  if (!manifest)
    throw new SlipwayError("invalid_request", `The plugin has no ${PLUGIN_FILES[0]}.`, "Tell whoever keeps it.");
  const { mcpServers: given } = manifest;
  const listed = typeof given === "string" ? (readJson(files, innerPath(given), Json) ?? {}) : given;
  const servers = parse(
    z.record(ExtensionName, CodexServer),
    listed.mcpServers ?? listed.mcp_servers ?? listed,
    "Its servers",
  );
  const folders = [manifest.skills].flat().flatMap((path) => {
    const top = innerPath(path);
    return foldersWith(within(files, top), SKILL_FILE).map((folder) => [top, folder].filter(Boolean).join("/"));
  });
  const skills = folders.slice(0, LISTED_SKILLS).flatMap((folder) => {
    const path = [folder, SKILL_FILE].filter(Boolean).join("/");
    try {
      const { name, description } = describeSkill(textIn(files, path) ?? "", path);
      return { name, description: Text.parse(description), folder };
    } catch {
      // Codex passes it over too, and the list of skills shows its fault.
      return [];
    }
  });
  const contents: PluginContents = {
    description: manifest.description ?? manifest.interface?.shortDescription ?? "",
    release: manifest.version ?? null,
    skills,
    servers: Object.keys(servers),
    apps: Object.keys(readJson(files, innerPath(manifest.apps), z.object({ apps: Json }))?.apps ?? {}).slice(
      0,
      LISTED_SKILLS,
    ),
    hasHooks: manifest.hooks !== undefined || files.has("hooks/hooks.json"),
  };
  const definitions = Object.entries(servers).map(
    ([name, server]) => [name, parse(Server, inOwnTerms(located(server, root)), `Its server ${name}`)] as const,
  );
  return { contents, servers: new Map(definitions) };
}

export function listPlugins(all: Files): ListedPlugin[] {
  const { files, entries } = readMarketplace(all);
  return entries.map((entry) => {
    const { name, category, obstacle, folder } = entry;
    try {
      return {
        name,
        category,
        obstacle,
        contents: folder === undefined ? null : readPlugin(withManifest(within(files, folder), entry), "/").contents,
      };
    } catch (error) {
      return { name, category, obstacle: messageOf(error), contents: null };
    }
  });
}
