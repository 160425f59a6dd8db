import { asUnixText } from "../../protocol/unix-text.ts";
import { publishedBuild } from "../environments/store.ts";
import { readArchive } from "../extensions/bundles.ts";
import { announce, shelfAt, shelfToChange } from "../extensions/places.ts";
import type { Handlers } from "../http/handlers.ts";
import { readDefaults } from "./defaults.ts";
import { importLaptop } from "./import.ts";
import { judgeToml } from "./judging.ts";
import { editConflict, readConfiguration, readVersions, saveConfiguration } from "./store.ts";

const LISTED_VERSIONS = 20;

export const configurationHandlers = {
  "GET /teams/:team/configuration": async (request) =>
    readConfiguration(request.env, await shelfAt(request, request.query)),

  "GET /teams/:team/configuration/versions": async (request) => ({
    versions: await readVersions(request.env, await shelfAt(request, request.query), LISTED_VERSIONS),
  }),

  async "PUT /teams/:team/configuration"(request) {
    const { env, caller, body, query } = request;
    const shelf = await shelfToChange(request, query);
    const current = await readConfiguration(env, shelf);
    if (current.version !== body.version) throw editConflict(current);
    const toml = asUnixText(body.toml ?? current.toml);
    const instructions = asUnixText(body.instructions ?? current.instructions);
    if (toml === current.toml && instructions === current.instructions) return current;
    if (toml !== current.toml) await judgeToml(env, shelf.team, toml);
    const saved = await saveConfiguration(env, shelf, { ...current, toml, instructions }, caller.person);
    await announce(request, shelf, "configurationSaved", `version ${saved.version}`);
    return saved;
  },

  async "POST /teams/:team/configuration/imports"(request) {
    const shelf = await shelfToChange(request, request.query);
    return importLaptop(request, shelf, await readArchive(request), request.query);
  },

  async "GET /teams/:team/environments/:environment/defaults"({ env, params, caller, query }) {
    const build = await publishedBuild(env, params.team, params.environment);
    return (await readDefaults(env, build, query.shared || caller.isService ? null : caller.person.id, build.models))
      .settings;
  },
} satisfies Partial<Handlers>;
