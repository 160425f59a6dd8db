import { hasRole } from "../../protocol/access.ts";
import type { BuildOrder, WorkKind } from "../../protocol/fleet.ts";
import { NO_PROVISIONS, type Provisions } from "../../protocol/vault.ts";
import { findMembership } from "../auth/standing.ts";
import { type Bindings, database } from "../bindings.ts";
import { environments, isEnvironment } from "../environments/tables.ts";
import { poolsServing } from "../fleet/pools.ts";
import { fetchTokens } from "../forges/store.ts";
import { digest } from "../ids.ts";
import { workObject } from "../objects/names.ts";
import { type OpenValue, resolve } from "./resolve.ts";
import { ofEnvironment, ofPerson, ofTeam, openValue, readShelves } from "./store.ts";
import type { ValueRow } from "./tables.ts";

/** It follows from the name alone, so one that setup wrote into a file still works after a rotation, and in every task. */
async function placeholderOf({ team, name }: ValueRow): Promise<string> {
  return `slipway_placeholder_${(await digest(`${team}/${name}`)).slice(0, 24)}`;
}

/** `person` is the one whose own values count, if anybody's do. `onLack` hears that a forge gave no token. */
export async function provisionsFor(
  env: Bindings,
  kind: WorkKind,
  { team, environment, spec, untrusted }: BuildOrder,
  person: string | null,
  onLack: () => void = () => {},
): Promise<Provisions> {
  const shelves = [ofTeam(team), ofEnvironment(team, environment), ...(person ? [ofPerson(team, person)] : [])];
  const [rows, forgeTokens, row] = await Promise.all([
    readShelves(env, shelves),
    fetchTokens(
      env,
      team,
      spec.repositories.map(({ url }) => url),
      onLack,
    ),
    database(env)
      .select({ grantedHosts: environments.grantedHosts })
      .from(environments)
      .where(isEnvironment(team, environment))
      .get(),
  ]);
  const member = person && rows.some(({ scope }) => scope === "personal") && (await findMembership(env, team, person));
  const mayWork = member && hasRole(member.role, "member");
  const open = async (stored: ValueRow): Promise<OpenValue> => ({
    ...stored,
    value: await openValue(env, stored),
    placeholder: await placeholderOf(stored),
  });
  const usable = rows.filter(
    (stored) => (mayWork || stored.scope !== "personal") && (kind === "build" || stored.kind !== "setup"),
  );
  const grantedHosts = row?.grantedHosts ?? [];
  const resolved = resolve(await Promise.all(usable.map(open)), spec, kind === "build");
  // These stay with the runner, which has to fetch the fork's commits.
  const repositoryTokens = { ...forgeTokens, ...resolved.repositoryTokens };
  return untrusted ? { ...NO_PROVISIONS, repositoryTokens } : { ...resolved, repositoryTokens, grantedHosts };
}

/** Has all of a team's work that is on a runner look its provisions up again. */
export async function reprovision(env: Bindings, team: string): Promise<void> {
  const leases = await Promise.all((await poolsServing(env, team)).map(async (pool) => pool.grantedTo(team)));
  await Promise.all(leases.flat().map((lease) => workObject(env, team, lease).reprovision()));
}
