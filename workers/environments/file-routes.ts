import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { withDefaults } from "../../protocol/environment-defaults.ts";
import { EnvironmentFile, writeEnvironmentFile } from "../../protocol/environment-file.ts";
import { tipsOf } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { repositoryName } from "../../protocol/repositories.ts";
import { readToml } from "../../protocol/toml.ts";
import { type Bindings, database } from "../bindings.ts";
import { numberedBuild } from "../builds/store.ts";
import type { BuildRow } from "../builds/tables.ts";
import { contentDisposition } from "../http/downloads.ts";
import type { Handlers } from "../http/handlers.ts";
import { parse } from "../http/input.ts";
import { buildObject } from "../objects/names.ts";
import { ofEnvironment, ofTeam } from "../values/shelves.ts";
import { listValues, readShelves } from "../values/store.ts";
import { createEnvironment, editDraft } from "./drafts.ts";
import { findEnvironment, named, publishedNumber } from "./store.ts";
import { type EnvironmentRow, environments } from "./tables.ts";

/** Past this many changed lines a comparison would take seconds. */
const MOST_EDITS = 2000;

const findSide = (
  env: Bindings,
  environment: EnvironmentRow,
  which: number | "draft",
): Promise<BuildRow | undefined> =>
  which === "draft" ? Promise.resolve(undefined) : numberedBuild(env, environment, which);

/** What two builds of one draft can differ in, as comments. */
async function findingsOf(env: Bindings, { team, id, spec, base, snapshot }: BuildRow): Promise<string> {
  const tips = base ? tipsOf(base) : [];
  const { runtimes = [] } = (await buildObject(env, team, id).report()) ?? {};
  const lines = [
    ...spec.repositories.map(
      ({ url }, index) => `${repositoryName(url)} at ${tips[index]?.commit?.slice(0, 12) ?? "no commit"}`,
    ),
    ...runtimes.map(({ name, version }) => `${name} ${version}`),
    ...(snapshot ? [snapshot.base, `Codex ${snapshot.codex}`] : []),
  ];
  return lines.map((line) => `# ${line}\n`).join("");
}

export const environmentFileHandlers = {
  async "GET /teams/:team/environments/:environment/file"({ env, params, query }) {
    const environment = await findEnvironment(env, params.team, params.environment);
    const { team, id, name } = environment;
    const spec = (await findSide(env, environment, query.of))?.spec ?? environment.draft;
    const values = await listValues(env, ofEnvironment(team, id));
    const own = Object.fromEntries(values.flatMap((each) => (each.value === null ? [] : [[each.name, each.value]])));
    const secrets = values.flatMap(({ name, kind, hosts }) =>
      kind === "variable" ? [] : { name, kind, ...(hosts.length > 0 && { hosts }) },
    );
    const headers = {
      "content-type": "application/toml",
      "content-disposition": contentDisposition("attachment", `${name}.toml`),
    };
    return new Response(writeEnvironmentFile({ ...spec, variables: { ...spec.variables, ...own }, name, secrets }), {
      headers,
    });
  },

  async "PUT /teams/:team/environment-file"(request) {
    const { env, params, body } = request;
    const { name: own, secrets, ...draft } = parse(EnvironmentFile, readToml(body.text), "The file");
    const name = body.name ?? own;
    if (!name)
      throw new SlipwayError(
        "invalid_request",
        "The file does not name its environment.",
        'Add name = "…" at its top.',
      );
    const exists = (await database(env).$count(environments, named(params.team, name))) > 0;
    const environment = await (exists
      ? editDraft(request, name, withDefaults(draft), "from a file")
      : createEnvironment(request, name, draft));
    const known = await readShelves(env, [ofTeam(params.team), ofEnvironment(params.team, environment.id)]);
    const missing = secrets.filter(
      (secret) => !known.some((row) => row.name === secret.name && row.kind === secret.kind),
    );
    return { environment, missingSecrets: missing.map((secret) => secret.name) };
  },

  async "GET /teams/:team/environments/:environment/difference"({ env, params, query }) {
    const environment = await findEnvironment(env, params.team, params.environment);
    const first = query.from ?? (await publishedNumber(env, params.team, params.environment)) ?? "draft";
    const [from, to] = await Promise.all([findSide(env, environment, first), findSide(env, environment, query.to)]);
    const label = (side: BuildRow | undefined): string => (side ? `build ${side.number}` : "draft");
    const textOf = async (side: BuildRow | undefined): Promise<string> =>
      (side && from && to ? await findingsOf(env, side) : "") +
      writeEnvironmentFile({ ...(side?.spec ?? environment.draft), secrets: [] });
    const [before, after] = await Promise.all([textOf(from), textOf(to)]);
    const options = { context: 3, maxEditLength: MOST_EDITS, headerOptions: FILE_HEADERS_ONLY };
    const patch =
      before === after ? "" : createTwoFilesPatch(label(from), label(to), before, after, undefined, undefined, options);
    if (patch !== undefined) return { patch };
    throw new SlipwayError(
      "too_large",
      `They differ in more than ${MOST_EDITS} lines.`,
      "Export both, and compare the files.",
    );
  },
} satisfies Partial<Handlers>;
