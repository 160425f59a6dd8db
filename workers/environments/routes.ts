import { sql } from "drizzle-orm";
import type { Environment, EnvironmentSpec } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { newId } from "../../protocol/ids.ts";
import { isLocalRepository } from "../../protocol/repositories.ts";
import { audit } from "../audit/log.ts";
import type { Member } from "../auth/access.ts";
import { unknownMember } from "../auth/refusals.ts";
import { type Bindings, database } from "../bindings.ts";
import type { Handlers } from "../http/handlers.ts";
import { listMembers } from "../members/routes.ts";
import { teamObject } from "../objects/names.ts";
import { requireRoom } from "../operator/quotas.ts";
import { accessChanged } from "../teams/changes.ts";
import { publishNewest } from "./publish.ts";
import { describeEnvironment, describeEnvironments, findEnvironment, named } from "./store.ts";
import { environments } from "./tables.ts";

export const environmentHandlers = {
  "GET /teams/:team/environments": async ({ env, params, caller }) => ({
    environments: (await describeEnvironments(env, params.team)).filter(
      ({ name }) => !caller.sight.closed.includes(name),
    ),
  }),

  "GET /teams/:team/environments/:environment": ({ env, params }) =>
    describeEnvironment(env, params.team, params.environment),

  async "POST /teams/:team/environments"({ env, params: { team }, caller, body: { name, draft } }) {
    refuseLocalPaths(caller, draft);
    await requireRoom(env, team, "environments");
    const row = { team, id: newId(), name, draft, createdAt: Date.now() };
    const inserted = await database(env)
      .insert(environments)
      .values(row)
      .onConflictDoNothing()
      .returning({ id: environments.id });
    if (inserted.length === 0) {
      throw new SlipwayError(
        "name_taken",
        `This team already has an environment named "${name}".`,
        "Choose another name, or update that one.",
      );
    }
    await audit({ env, params: { team }, caller }, "environmentChanged", `${name}: created`);
    return announce(env, team, name);
  },

  async "PATCH /teams/:team/environments/:environment"({ env, params, caller, body }) {
    refuseLocalPaths(caller, body);
    // One statement, so that two people who change different parts at once both keep their change.
    const parts = Object.entries(body).map(([part, value]) => sql`, ${`$.${part}`}, json(${JSON.stringify(value)})`);
    const draft = sql`json_set(${environments.draft}${sql.join(parts)})`;
    await database(env).update(environments).set({ draft }).where(named(params.team, params.environment));
    const changed = await announce(env, params.team, params.environment);
    await audit({ env, params, caller }, "environmentChanged", `${changed.name}: ${Object.keys(body).join(", ")}`);
    return changed;
  },

  async "PUT /teams/:team/environments/:environment/access"(request) {
    const {
      env,
      params: { team, environment },
      body,
    } = request;
    await findEnvironment(env, team, environment);
    const listed = (await listMembers(env, team)).filter(({ id }) => body.members?.includes(id));
    const members = body.members && listed.map(({ id }) => id);
    const stranger = body.members?.find((id) => !members?.includes(id));
    if (stranger) throw unknownMember(stranger);
    await database(env).update(environments).set({ members }).where(named(team, environment));
    const who = members ? ["admins", ...listed.map(({ name }) => name)].join(", ") : "the whole team";
    await audit(request, "environmentLimited", `${environment}: ${who}`);
    await accessChanged(env, team);
    return announce(env, team, environment);
  },

  async "POST /teams/:team/environments/:environment/publish"(request) {
    const { env, params } = request;
    await publishNewest(env, await findEnvironment(env, params.team, params.environment));
    const published = await announce(env, params.team, params.environment);
    await audit(request, "environmentPublished", `${published.name}: build ${published.published?.number}`);
    return published;
  },
} satisfies Partial<Handlers>;

function refuseLocalPaths(caller: Member, { repositories = [] }: Partial<EnvironmentSpec>): void {
  if (caller.operator || !repositories.some(({ url }) => isLocalRepository(url))) return;
  throw new SlipwayError("forbidden", "Only the operator may use a local path as a repository.", "Give an https URL.");
}

async function announce(env: Bindings, team: string, name: string): Promise<Environment> {
  await teamObject(env, team).environmentsChanged();
  return describeEnvironment(env, team, name);
}
