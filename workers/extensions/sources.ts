import { type Files, within } from "../../protocol/archives.ts";
import { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { DefinitionOf, GitSource, Source, Transport } from "../../protocol/extensions.ts";
import { OUTFIT_DIRECTORY, pluginFolder } from "../../protocol/outfit.ts";
import type { Bindings } from "../bindings.ts";
import { provisionsFor } from "../values/provisions.ts";
import { ofTeam, type Shelf } from "../values/shelves.ts";
import { fetchFolder, type GitFiles, readBundle } from "./bundles.ts";
import { REFERENCE } from "./keys.ts";
import { fetchPackage } from "./npm-packages.ts";
import { type PluginEntry, readMarketplace, readPlugin, withManifest } from "./plugin-files.ts";
import { type Draft, ofKind, readExtensions } from "./store.ts";
import type { ExtensionRow } from "./tables.ts";

// Extensions whose files come from elsewhere.

/** What is to be saved together. */
export type Change = { drafts: Draft[]; unwanted?: ExtensionRow[] };

/** The team's tokens are used only for what an admin has named, or a member could read any repository that they open. */
export function fetchFor(
  env: Bindings,
  { team, scope, holder }: Shelf,
  git: GitSource,
  isOutline = false,
): Promise<GitFiles> {
  const tokensFor = async (url: string): Promise<Record<string, string>> => {
    if (scope === "personal") return {};
    const build = { team, environment: holder, spec: EnvironmentSpec.parse({ repositories: [{ url }] }) };
    return (await provisionsFor(env, { kind: "build", build, person: null })).repositoryTokens;
  };
  return fetchFolder(env, team, git, { tokensFor, isOutline });
}

/** Of one in Git, only the files that describe its plugins are kept. */
export function marketplaceOf(all: Files, given: Source): Draft {
  const { name, root, files, entries } = readMarketplace(all);
  const source =
    given.from === "git" ? { ...given, path: [given.path, root].filter(Boolean).join("/") || undefined } : given;
  return { name, files, definition: { kind: "marketplace", source, plugins: entries.length } };
}

export const broughtBy = (rows: ExtensionRow[], plugin: string): ExtensionRow[] =>
  ofKind(rows, "server").filter(({ definition }) => definition.plugin === plugin);

/** The keys that people have given a plugin's server outlast a sync, unless its address has changed. */
function withAdditions(listed: Transport, former: Transport | undefined): Transport {
  const references = (fields: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(fields).filter(([, value]) => value.match(REFERENCE)));
  if (listed.type === "stdio")
    return former?.type === "stdio" ? { ...listed, env: { ...listed.env, ...references(former.env) } } : listed;
  const isSame = former?.type === "http" && former.url === listed.url;
  return isSame ? { ...listed, headers: { ...listed.headers, ...references(former.headers) } } : listed;
}

async function fetchPlugin(
  env: Bindings,
  marketplace: Shelf & { definition: DefinitionOf<"marketplace"> },
  kept: Files,
  { folder = "", git, npm }: PluginEntry,
): Promise<Files> {
  // Whoever keeps a marketplace chooses where its entries point, so those get no token.
  if (npm) return fetchPackage(npm);
  if (git) return (await fetchFor(env, { ...marketplace, scope: "personal" }, git)).files;
  const { source } = marketplace.definition;
  if (source.from !== "git") return within(kept, folder);
  const inside = { url: source.url, ref: source.commit, path: `${source.path ?? "."}/${folder}` };
  return (await fetchFor(env, marketplace, inside)).files;
}

/** A plugin of the shelf's own marketplaces, or of the team's. Its servers become extensions, so that they get keys as any other does. */
export async function installation(env: Bindings, shelf: Shelf, id: string): Promise<Change> {
  const [name, from] = id.split("@");
  const rows = await readExtensions(env, [ofTeam(shelf.team), shelf]);
  const marketplace = ofKind(rows, "marketplace").findLast((row) => row.name === from);
  const listing = marketplace && readMarketplace(await readBundle(env, marketplace));
  const entry = listing?.entries.find((each) => each.name === name);
  if (!marketplace || !listing || !entry || id !== `${name}@${from}`)
    throw new SlipwayError(
      "not_found",
      `No marketplace here lists ${id}.`,
      "Add or sync the marketplace, and name the plugin as PLUGIN@MARKETPLACE.",
    );
  if (entry.obstacle)
    throw new SlipwayError("invalid_request", `${id} cannot be installed. ${entry.obstacle}`, "Choose another.");

  const files = withManifest(await fetchPlugin(env, marketplace, listing.files, entry), entry);
  const { contents, servers: listed } = readPlugin(files, `${OUTFIT_DIRECTORY}/${pluginFolder(id)}`);

  const own = rows.filter(({ scope }) => scope === shelf.scope);
  const taken = ofKind(own, "server").find((row) => listed.has(row.name) && row.definition.plugin !== id);
  if (taken)
    throw new SlipwayError(
      "name_taken",
      `${id} brings a server named ${taken.name}, and there is one already.`,
      "Delete that one first.",
    );
  const servers = [...listed].map(([server, { transport, ...given }]): Draft => {
    const former = ofKind(own, "server").find((row) => row.name === server)?.definition;
    return {
      name: server,
      definition: { ...given, ...former, transport: withAdditions(transport, former?.transport), plugin: id },
    };
  });
  return {
    drafts: [{ name: id, definition: { kind: "plugin", ...contents }, files }, ...servers],
    unwanted: broughtBy(own, id).filter((row) => !listed.has(row.name)),
  };
}
