import { textIn } from "../../protocol/archives.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { SavedExtensions } from "../../protocol/extensions.ts";
import { NO_OUTFIT } from "../../protocol/outfit.ts";
import { type Bindings, database } from "../bindings.ts";
import { builds } from "../builds/tables.ts";
import { isPublished } from "../environments/store.ts";
import { environments, isEnvironment } from "../environments/tables.ts";
import type { Handlers } from "../http/handlers.ts";
import { provisionsFor } from "../values/provisions.ts";
import { seal } from "../vault/vault.ts";
import { newSecret } from "../webhooks/signing.ts";
import { openBundle, readArchive, readBundle } from "./bundles.ts";
import { forStandby } from "./outfit.ts";
import {
  announce,
  extensionToChange,
  findExtension,
  requireKind,
  shelfOf,
  shelfToChange,
  shelvesIn,
  type Visit,
} from "./places.ts";
import { listPlugins } from "./plugin-files.ts";
import { deleteKeysOf, save, saveNew } from "./saving.ts";
import { readSkills, SKILL_FILE } from "./skills.ts";
import { broughtBy, installation, marketplaceOf } from "./sources.ts";
import { describeExtension, isExtension, ofKind, readExtensions, saveExtensions, setSecret } from "./store.ts";
import { type ExtensionRow, extensions } from "./tables.ts";

const pluginsOf = (rows: ExtensionRow[], marketplace: string): ExtensionRow[] =>
  ofKind(rows, "plugin").filter(({ name }) => name.endsWith(`@${marketplace}`));

/** A marketplace takes along the plugins that are installed from it on its own shelf. */
async function sync(visit: Visit, row: ExtensionRow): Promise<SavedExtensions> {
  const { env } = visit;
  const { definition } = row;
  const shelf = shelfOf(row);
  if (definition.kind === "plugin") return save(visit, shelf, await installation(env, shelf, row.name));
  if (!("source" in definition) || definition.source.from !== "git")
    throw new SlipwayError("wrong_state", `${row.name} does not come from Git.`, "Upload or edit it instead.");
  const { url, ref, path } = definition.source;
  const saved = await saveNew(visit, shelf, {
    kind: definition.kind === "skill" ? "skills" : "marketplace",
    git: { url, ref, path },
  });
  if (definition.kind === "skill") return saved;
  const failures: string[] = [];
  for (const { name } of pluginsOf(await readExtensions(env, [shelf]), row.name)) {
    try {
      saved.extensions.push(...(await save(visit, shelf, await installation(env, shelf, name))).extensions);
    } catch (error) {
      if (!(error instanceof SlipwayError)) throw error;
      failures.push(`${name} stays as it was: ${error.message}`);
    }
  }
  if (failures.length === 0) return saved;
  throw new SlipwayError(
    "wrong_state",
    `${row.name} is synced. ${failures.join(" ")}`,
    "Uninstall what is no longer offered.",
  );
}

/** With it goes what it has brought. A marketplace's plugins have their own files, and stay. */
async function takenAlong(env: Bindings, row: ExtensionRow): Promise<ExtensionRow[]> {
  const { name, definition } = row;
  if (definition.kind === "server" && definition.plugin)
    throw new SlipwayError(
      "wrong_state",
      `${name} belongs to the plugin ${definition.plugin}.`,
      "Switch it off, or uninstall that.",
    );
  return definition.kind === "plugin" ? broughtBy(await readExtensions(env, [row]), name) : [];
}

export const extensionHandlers = {
  "GET /teams/:team/extensions": async (request) => ({
    extensions: (await readExtensions(request.env, await shelvesIn(request, request.query.environment))).map(
      describeExtension,
    ),
  }),

  "POST /teams/:team/extensions": async (request) =>
    saveNew(request, await shelfToChange(request, request.query), request.body),

  async "POST /teams/:team/extension-archives"(request) {
    const shelf = await shelfToChange(request, request.query);
    const [files, source] = [await readArchive(request), { from: "archive" } as const];
    return save(request, shelf, {
      drafts: request.query.kind === "skills" ? readSkills(files, source) : [marketplaceOf(files, source)],
    });
  },

  async "PATCH /teams/:team/extensions/:extension"(request) {
    const { env, params, caller, body } = request;
    const row = await extensionToChange(request, params.extension);
    const change = { ...body, updatedBy: caller.person, updatedAt: Date.now() };
    await database(env).update(extensions).set(change).where(isExtension(row.team, row.id));
    await announce(request, row, "extensionSaved", `${row.name} ${body.enabled ? "on" : "off"}`);
    return describeExtension({ ...row, ...change });
  },

  async "DELETE /teams/:team/extensions/:extension"(request) {
    const { env, params, caller } = request;
    const row = await extensionToChange(request, params.extension);
    const unwanted = [row, ...(await takenAlong(env, row))];
    await saveExtensions(env, shelfOf(row), [], caller.person, unwanted);
    await deleteKeysOf(env, shelfOf(row), unwanted);
    await announce(request, row, "extensionDeleted", row.name);
    return {};
  },

  "POST /teams/:team/extensions/:extension/sync": async (request) =>
    sync(request, await extensionToChange(request, request.params.extension)),

  async "GET /teams/:team/extensions/:extension/skill"(request) {
    const files = await readBundle(
      request.env,
      requireKind(await findExtension(request, request.params.extension), "skill"),
    );
    return { text: textIn(files, SKILL_FILE) ?? "", files: [...files.keys()].sort() };
  },

  async "GET /teams/:team/extensions/:extension/plugins"(request) {
    const row = requireKind(await findExtension(request, request.params.extension), "marketplace");
    return { plugins: listPlugins(await readBundle(request.env, row)) };
  },

  async "POST /teams/:team/extensions/:extension/secret"(request) {
    const { env, params } = request;
    const row = requireKind(await extensionToChange(request, params.extension), "tool");
    if (row.definition.backend.type !== "endpoint")
      throw new SlipwayError(
        "wrong_state",
        `${row.name} is a command, so its calls are not signed.`,
        "Name a tool with an endpoint.",
      );
    const secret = newSecret();
    await setSecret(env, row, await seal(env, row.team, secret));
    await announce(request, row, "toolSecretRotated", row.name);
    return { secret };
  },

  // A standby has no lease. An environment's id and a bundle's name are given away only by an order for that team.
  async "GET /runner/teams/:team/outfits/:home"({ env, params: { team, home } }) {
    const published = await database(env)
      .select({ spec: builds.spec })
      .from(environments)
      .innerJoin(builds, isPublished)
      .where(isEnvironment(team, home))
      .get();
    if (!published) return NO_OUTFIT;
    return forStandby(
      (await provisionsFor(env, { kind: "task", build: { team, environment: home, ...published }, person: null }))
        .outfit,
    );
  },

  "GET /runner/teams/:team/bundles/:bundle": async ({ env, params }) =>
    new Response((await openBundle(env, params.team, params.bundle)).body),
} satisfies Partial<Handlers>;
