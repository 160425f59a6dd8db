import { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import {
  EffectiveValues,
  FoundHooks,
  FoundServers,
  FoundSkills,
  type Inspection,
  ResourceContents,
  ServerResult,
} from "../../protocol/inspection.ts";
import { audit } from "../audit/log.ts";
import { requireOpen } from "../auth/access.ts";
import { effectiveValues } from "../configuration/effective.ts";
import { readConfigurations } from "../configuration/store.ts";
import { servedBuild } from "../environments/publish.ts";
import { publishedBuild } from "../environments/store.ts";
import { askRunner } from "../fleet/pools.ts";
import type { Handlers } from "../http/handlers.ts";
import { taskObject } from "../objects/names.ts";
import { recentTasks, taskAt } from "../tasks/lookup.ts";
import { askSandbox } from "../tasks/sandbox.ts";
import { provisionsFor } from "../values/provisions.ts";
import { ofPerson } from "../values/shelves.ts";
import { shelvesIn, type Visit } from "./places.ts";
import { ofKind, readExtensions } from "./store.ts";

const TASKS_WITH_RUNS = 10;
const LISTED_RUNS = 50;

async function inspect(
  { env, caller, params: { team }, query }: Visit & { query: { environment?: string | undefined; fresh: boolean } },
  inspection: Inspection,
): Promise<unknown> {
  const { environment } = query;
  if (environment) requireOpen(caller, environment);
  const served = environment ? await servedBuild(env, await publishedBuild(env, team, environment)) : undefined;
  const build = served?.build ?? { team, environment: "", spec: EnvironmentSpec.parse({ repositories: [] }) };
  const person = caller.person.id;
  const provisions = await provisionsFor(env, { kind: "task", build, person });
  return askRunner(env, team, { ask: "inspect", team, person, served, provisions, isFresh: query.fresh, inspection });
}

export const inspectionHandlers = {
  async "GET /teams/:team/inspection/configuration"(request) {
    const { values } = EffectiveValues.parse(await inspect(request, { ask: "readConfiguration" }));
    const { env, params, query } = request;
    const [rows, build] = await Promise.all([
      readConfigurations(env, await shelvesIn(request, query.environment)),
      query.environment ? publishedBuild(env, params.team, query.environment) : undefined,
    ]);
    return { values: effectiveValues(values, rows, build?.models) };
  },
  "GET /teams/:team/inspection/skills": async (request) =>
    FoundSkills.parse(await inspect(request, { ask: "findSkills" })),
  "GET /teams/:team/inspection/hooks": async (request) =>
    FoundHooks.parse(await inspect(request, { ask: "listHooks" })),
  "GET /teams/:team/inspection/servers": async (request) =>
    FoundServers.parse(await inspect(request, { ask: "listServers" })),

  async "GET /teams/:team/inspection/resource"(request) {
    const { server, uri } = request.query;
    return ResourceContents.parse(await inspect(request, { ask: "readResource", server, uri }));
  },

  async "POST /teams/:team/inspection/tool-calls"(request) {
    const { server, tool } = request.body;
    // Codex neither asks nor records anything for such a call.
    const own = await readExtensions(request.env, [ofPerson(request.params.team, request.caller.person.id)]);
    const isPersonal = ofKind(own, "server").some(({ name }) => name === server);
    await audit(request, "serverToolCalled", isPersonal ? "Personal" : `${server}: ${tool}`);
    return ServerResult.parse(await inspect(request, { ask: "callTool", ...request.body }));
  },

  "GET /teams/:team/tasks/:task/servers": (request) => askSandbox(request, { ask: "listServers" }, FoundServers),
  "GET /teams/:team/tasks/:task/hooks": (request) => askSandbox(request, { ask: "listHooks" }, FoundHooks),
  "GET /teams/:team/tasks/:task/hook-runs": async (request) => ({ runs: await taskAt(request).hookRuns() }),

  async "GET /teams/:team/hook-runs"({ env, caller, params: { team }, query: { environment } }) {
    const recent = await recentTasks(env, team, caller.sight, environment, TASKS_WITH_RUNS);
    const runs = await Promise.all(recent.map(async (id) => taskObject(env, team, id).hookRuns()));
    return {
      runs: runs
        .flat()
        .sort((one, other) => other.at - one.at)
        .slice(0, LISTED_RUNS),
    };
  },
} satisfies Partial<Handlers>;
