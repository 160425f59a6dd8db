import { SlipwayError } from "../../protocol/errors.ts";
import type { NewExtension, SavedExtensions } from "../../protocol/extensions.ts";
import type { Bindings } from "../bindings.ts";
import { refusedByCodex, tryOut } from "../configuration/judging.ts";
import type { Shelf } from "../values/shelves.ts";
import { deleteValue, readShelves, saveValues } from "../values/store.ts";
import { seal } from "../vault/vault.ts";
import { newSecret } from "../webhooks/signing.ts";
import { readBundle } from "./bundles.ts";
import { FoundKeys, keyPrefixOf, REFERENCE } from "./keys.ts";
import { announce, type Visit } from "./places.ts";
import { describeSkill, readSkill, readSkills, SKILL_FILE } from "./skills.ts";
import { type Change, fetchFor, installation, marketplaceOf } from "./sources.ts";
import { describeExtension, ofKind, readExtensions, saveExtensions } from "./store.ts";
import type { ExtensionRow } from "./tables.ts";

type New<Kind> = Extract<NewExtension, { kind: Kind }>;

export async function save(visit: Visit, shelf: Shelf, { drafts, unwanted }: Change): Promise<SavedExtensions> {
  const rows = await saveExtensions(visit.env, shelf, drafts, visit.caller.person, unwanted);
  const action = rows[0]?.kind === "hookTrust" ? "hookTrusted" : "extensionSaved";
  const names = rows.map(({ name, definition }) =>
    definition.kind === "hookTrust" ? `${name} ${definition.hash}` : name,
  );
  await announce(visit, shelf, action, names.join(", "));
  return { extensions: rows.map(describeExtension) };
}

async function writeSkill(
  visit: Visit,
  shelf: Shelf,
  { text, enabled, version }: New<"skill">,
): Promise<SavedExtensions> {
  const { name } = describeSkill(text, SKILL_FILE);
  const former = ofKind(await readExtensions(visit.env, [shelf]), "skill").find((row) => row.name === name);
  const files = former ? await readBundle(visit.env, former) : new Map();
  const draft = readSkill(files.set(SKILL_FILE, new TextEncoder().encode(text)), "", { from: "text" });
  return save(visit, shelf, { drafts: [{ ...draft, enabled, version }] });
}

async function saveServer(
  visit: Visit,
  shelf: Shelf,
  { name, enabled, version, ...server }: New<"server">,
): Promise<SavedExtensions> {
  const keys = new FoundKeys();
  const transport = keys.takeFromTransport(name, server.transport);
  // Only its owner knows which hosts such a key is for, or whether the command has to read it.
  if (transport.type === "stdio" && keys.secrets[0])
    throw new SlipwayError(
      "invalid_request",
      `${keys.secrets[0].name.replace(/^MCP_/, "")} looks like a key, and everybody who sees the server could read it.`,
      `Save it as a network secret or a variable, and write \${NAME} in its place.`,
    );
  const former = ofKind(await readExtensions(visit.env, [shelf]), "server").find((row) => row.name === name);
  const definition = { ...server, transport, plugin: former?.definition.plugin };
  const saved = await save(visit, shelf, { drafts: [{ name, enabled, version, definition }] });
  if (keys.secrets.length === 0) return saved;
  const vaulted = keys.secrets.map((secret) => secret.name);
  await saveValues(visit.env, shelf, keys.secrets, visit.caller.person);
  await announce(visit, shelf, "valueSaved", vaulted.join(", "));
  return { ...saved, vaulted };
}

/** The keys that were moved to the vault for servers go with those, unless another server names them. */
export async function deleteKeysOf(env: Bindings, shelf: Shelf, deleted: ExtensionRow[]): Promise<void> {
  const namesIn = ({ definition }: ExtensionRow): string[] =>
    [...JSON.stringify(definition).matchAll(REFERENCE)].map(([, name = ""]) => name);
  const own = ofKind(deleted, "server").flatMap((row) =>
    namesIn(row).filter((name) => name.startsWith(keyPrefixOf(row.name))),
  );
  if (own.length === 0) return;
  const [rest, values] = await Promise.all([readExtensions(env, [shelf]), readShelves(env, [shelf])]);
  const used = rest.flatMap(namesIn);
  for (const { name } of values) if (own.includes(name) && !used.includes(name)) await deleteValue(env, shelf, name);
}

async function saveTool(
  visit: Visit,
  shelf: Shelf,
  { name, enabled, version, ...definition }: New<"tool">,
): Promise<SavedExtensions> {
  const { env } = visit;
  const [{ fault }, rows] = await Promise.all([
    tryOut(env, shelf.team, { tool: { name, ...definition } }),
    readExtensions(env, [shelf]),
  ]);
  if (fault) throw refusedByCodex(fault, "the tool");
  const hasSecret = ofKind(rows, "tool").some((row) => row.name === name && row.sealedSecret);
  const secret = definition.backend.type === "endpoint" && !hasSecret ? newSecret() : undefined;
  const sealedSecret = secret && (await seal(env, shelf.team, secret));
  return { ...(await save(visit, shelf, { drafts: [{ name, enabled, version, definition, sealedSecret }] })), secret };
}

export async function saveNew(visit: Visit, shelf: Shelf, given: NewExtension): Promise<SavedExtensions> {
  const { env } = visit;
  if (given.kind === "hookTrust" && shelf.scope === "personal")
    throw new SlipwayError(
      "forbidden",
      "Only an admin may trust a hook.",
      "Have it trusted for the environment or the team.",
    );
  switch (given.kind) {
    case "skill":
      return writeSkill(visit, shelf, given);
    case "skills": {
      const { files, source } = await fetchFor(env, shelf, given.git);
      return save(visit, shelf, { drafts: readSkills(files, source) });
    }
    case "marketplace": {
      const { files, source } = await fetchFor(env, shelf, given.git, true);
      return save(visit, shelf, { drafts: [marketplaceOf(files, source)] });
    }
    case "plugin":
      return save(visit, shelf, await installation(env, shelf, given.name));
    case "server":
      return saveServer(visit, shelf, given);
    case "tool":
      return saveTool(visit, shelf, given);
    default: {
      const { name, enabled, version, ...definition } = given;
      return save(visit, shelf, { drafts: [{ name, enabled, version, definition }] });
    }
  }
}
