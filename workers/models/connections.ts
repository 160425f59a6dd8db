import { and, eq, inArray, type SQL } from "drizzle-orm";
import { SlipwayError } from "../../protocol/errors.ts";
import { newId } from "../../protocol/ids.ts";
import { type ConnectionKind, type ModelConnection, SLOT_OF, type Slot } from "../../protocol/models.ts";
import { type Bindings, database } from "../bindings.ts";
import { seal } from "../vault/vault.ts";
import { type ConnectionRow, modelConnections as connections } from "./tables.ts";

/** Whose connections: a person's in a team, or with an empty `person` the team's own. */
export type Holder = { team: string; person: string };

export type Keyed = { kind: ConnectionKind; baseUrl: string; apiKey: string; model: string | null };

export const ofTeam = (team: string): Holder => ({ team, person: "" });

/** Enough to tell keys apart, if that gives nothing away. */
export const endingOf = (apiKey: string): string => (apiKey.length >= 20 ? apiKey.slice(-4) : "");

export function inSlot({ team, person }: Holder, slot: Slot): SQL | undefined {
  return and(eq(connections.team, team), eq(connections.person, person), eq(connections.slot, slot));
}

export function describeConnection(row: ConnectionRow): ModelConnection {
  const { slot, kind, inSharedTasks, baseUrl, model, keyEnding, account, updatedAt } = row;
  const signedOut = kind === "chatgpt" && row.sealedRefreshToken === null;
  return {
    slot,
    kind,
    personal: row.person !== "",
    inSharedTasks,
    baseUrl,
    model,
    keyEnding,
    account,
    signedOut,
    updatedAt,
  };
}

export function findConnection(env: Bindings, holder: Holder, slot: Slot): Promise<ConnectionRow | undefined> {
  return database(env).select().from(connections).where(inSlot(holder, slot)).get();
}

export function noConnection({ person }: Holder, slot: Slot): SlipwayError {
  return new SlipwayError(
    "model_missing",
    `${person ? "You have" : "This team has"} no model connection${slot === "codex" ? "" : ` for ${slot}`}, so there is no API key to use.`,
    "Add one under Settings in the web app, or with `slipway model set`, then try again.",
  );
}

export async function requireConnection(env: Bindings, holder: Holder, slot: Slot): Promise<ConnectionRow> {
  const row = await findConnection(env, holder, slot);
  if (!row) throw noConnection(holder, slot);
  return row;
}

/** The team's and one person's. */
export function connectionsFor(env: Bindings, { team, person }: Holder): Promise<ConnectionRow[]> {
  const isTheirs = and(eq(connections.team, team), inArray(connections.person, ["", person]));
  return database(env).select().from(connections).where(isTheirs).orderBy(connections.person, connections.slot);
}

export async function connectionRow(
  env: Bindings,
  holder: Holder,
  { apiKey, kind, baseUrl, model }: Keyed,
  trusted: boolean,
): Promise<ConnectionRow> {
  return {
    ...holder,
    slot: SLOT_OF[kind],
    id: newId(),
    kind,
    inSharedTasks: false,
    baseUrl,
    model,
    sealedKey: await seal(env, holder.team, apiKey),
    keyEnding: kind === "chatgpt" ? "" : endingOf(apiKey),
    trusted,
    sealedRefreshToken: null,
    expiresAt: null,
    accountId: null,
    account: null,
    updatedAt: Date.now(),
  };
}

/** A new key keeps the choice about shared tasks that was made for the old. */
export function storeConnection(env: Bindings, row: ConnectionRow): Promise<ConnectionRow> {
  const { inSharedTasks: _, ...set } = row;
  const target = [connections.team, connections.person, connections.slot];
  return database(env).insert(connections).values(row).onConflictDoUpdate({ target, set }).returning().get();
}
