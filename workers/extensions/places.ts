import type { AuditAction } from "../../protocol/audit.ts";
import type { Place } from "../../protocol/configuration.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { ExtensionKind } from "../../protocol/extensions.ts";
import { audit } from "../audit/log.ts";
import { authorise, type Member, requireOpen } from "../auth/access.ts";
import { type Bindings, database, type Http } from "../bindings.ts";
import { findEnvironment } from "../environments/store.ts";
import { environments, isEnvironment } from "../environments/tables.ts";
import { provisionsChanged } from "../teams/changes.ts";
import { ofEnvironment, ofPerson, ofTeam, type Shelf, shelvesOf } from "../values/shelves.ts";
import { isKind, type RowOf, readExtension } from "./store.ts";
import type { ExtensionRow } from "./tables.ts";

// Which shelf a request means, and whether its caller may read or change that.

export type Visit = { env: Bindings; http: Http; caller: Member; params: { team: string } };

async function environmentId({ env, caller, params }: Visit, name: string): Promise<string> {
  requireOpen(caller, name);
  return (await findEnvironment(env, params.team, name)).id;
}

export async function shelfAt(visit: Visit, { scope, environment }: Place): Promise<Shelf> {
  const { team } = visit.params;
  if ((scope === "environment") !== (environment !== undefined))
    throw new SlipwayError(
      "invalid_request",
      "environment goes with the scope `environment`, and with no other.",
      "Give both or neither.",
    );
  if (environment !== undefined) return ofEnvironment(team, await environmentId(visit, environment));
  return scope === "team" ? ofTeam(team) : ofPerson(team, visit.caller.person.id);
}

/** Those that would reach the caller's private task. */
export async function shelvesIn(visit: Visit, environment: string | undefined): Promise<Shelf[]> {
  return shelvesOf(
    visit.params.team,
    environment ? await environmentId(visit, environment) : "",
    visit.caller.person.id,
  );
}

async function requireRightTo({ http, params }: Visit, { scope }: Pick<Shelf, "scope">): Promise<void> {
  if (scope !== "personal") await authorise(http, "manage", params);
}

export async function shelfToChange(visit: Visit, place: Place): Promise<Shelf> {
  await requireRightTo(visit, place);
  return shelfAt(visit, place);
}

export const shelfOf = ({ team, scope, holder }: Shelf): Shelf => ({ team, scope, holder });

async function environmentOf(env: Bindings, { team, scope, holder }: Shelf): Promise<string | undefined> {
  if (scope !== "environment") return undefined;
  const row = await database(env)
    .select({ name: environments.name })
    .from(environments)
    .where(isEnvironment(team, holder))
    .get();
  return row?.name;
}

export async function findExtension({ env, caller, params }: Visit, id: string): Promise<ExtensionRow> {
  const row = await readExtension(env, params.team, id);
  const isAnothers = row?.scope === "personal" && row.holder !== caller.person.id;
  if (row && !isAnothers && !caller.sight.closed.includes((await environmentOf(env, row)) ?? "")) return row;
  throw new SlipwayError("not_found", `There is no extension ${id}.`, "List the extensions first.");
}

export async function extensionToChange(visit: Visit, id: string): Promise<ExtensionRow> {
  const row = await findExtension(visit, id);
  await requireRightTo(visit, row);
  return row;
}

export function requireKind<Kind extends ExtensionKind>(row: ExtensionRow, kind: Kind): RowOf<Kind> {
  if (isKind(row, kind)) return row;
  throw new SlipwayError("invalid_request", `${row.name} is not a ${kind}.`, `Name a ${kind}.`);
}

/** Resolves when running tasks have been sent the change, and the audit log has it. */
export async function announce(visit: Visit, shelf: Shelf, action: AuditAction, what: string): Promise<void> {
  await provisionsChanged(visit.env, shelf.team);
  // Even the names of a person's own are theirs.
  const where = (await environmentOf(visit.env, shelf)) ?? "Team";
  await audit(visit, action, shelf.scope === "personal" ? "Personal" : `${where}: ${what}`);
}
