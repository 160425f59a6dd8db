import { SlipwayError } from "../../protocol/errors.ts";
import { randomHex } from "../../protocol/ids.ts";
import {
  type ConnectionTest,
  LocalCodex,
  type ModelConnection,
  type NewConnection,
  ResponsesConnection,
  Slot,
} from "../../protocol/models.ts";
import type { DeviceCode } from "../../protocol/sign-in.ts";
import { audit } from "../audit/log.ts";
import type { Member } from "../auth/access.ts";
import { Tickets } from "../auth/tickets.ts";
import { type Bindings, database } from "../bindings.ts";
import { askRunner } from "../fleet/pools.ts";
import type { Handlers } from "../http/handlers.ts";
import { parse } from "../http/input.ts";
import { readDeployment } from "../operator/deployment.ts";
import { termsChanged } from "../teams/changes.ts";
import { beginSignIn, type Challenge, claimsOf, findApproval, modelUrlOf, redeem } from "./chatgpt.ts";
import { sealTokens } from "./chatgpt-tokens.ts";
import {
  connectionRow,
  connectionsFor,
  describeConnection,
  type Holder,
  inSlot,
  noConnection,
  ofTeam,
  requireConnection,
  storeConnection,
} from "./connections.ts";
import { type ConnectionRow, modelConnections } from "./tables.ts";
import { chatGptLimits, tryConnection } from "./trials.ts";

type Call<Body = unknown, Params = unknown> = {
  env: Bindings;
  params: { team: string } & Params;
  caller: Member;
  body: Body;
};

const teams = ({ params }: Call): Holder => ofTeam(params.team);
const own = ({ params, caller }: Call): Holder => ({ team: params.team, person: caller.person.id });
const slotOf = ({ params }: Call<unknown, { slot: string }>): Slot => parse(Slot, params.slot, "The slot");

const signIns = new Tickets<Challenge>("chatgpt");

/** A sign-in is finished by whoever began it, for the same holder. */
const ticketOf = ({ caller }: Call, { team, person }: Holder, secret: string): string =>
  [team, person, caller.person.id, secret].join();

async function announce(
  call: Call,
  action: "connectionSaved" | "connectionDeleted",
  row: ConnectionRow,
): Promise<ModelConnection> {
  await audit(call, action, `${row.person ? "Personal" : "Team"}: ${row.kind} at ${new URL(row.baseUrl).host}`);
  await termsChanged(call.env, row.team);
  return describeConnection(row);
}

async function save(call: Call<NewConnection>, holder: Holder): Promise<ModelConnection> {
  const row = await connectionRow(call.env, holder, call.body, call.caller.operator);
  return announce(call, "connectionSaved", await storeConnection(call.env, row));
}

async function remove(call: Call<unknown, { slot: string }>, holder: Holder): Promise<Record<string, never>> {
  const [row] = await database(call.env)
    .delete(modelConnections)
    .where(inSlot(holder, slotOf(call)))
    .returning();
  if (row) await announce(call, "connectionDeleted", row);
  return {};
}

async function test(
  { env, caller, body }: Call<{ connection?: NewConnection | undefined; slot: Slot }>,
  holder: Holder,
): Promise<ConnectionTest> {
  const given = body.connection && connectionRow(env, holder, body.connection, caller.operator);
  return tryConnection(env, await (given ?? requireConnection(env, holder, body.slot)));
}

async function beginChatGpt(call: Call, holder: Holder): Promise<DeviceCode> {
  const { challenge, url, intervalMs } = await beginSignIn(call.env);
  const secret = randomHex(48);
  const expiresAt = await signIns.issue(call.env, ticketOf(call, holder, secret), challenge);
  return { secret, code: challenge.user_code, url, intervalMs, expiresAt };
}

async function finishChatGpt(
  call: Call<{ secret: string }>,
  holder: Holder,
): Promise<{ connection: ModelConnection | null }> {
  const { env } = call;
  const ticket = ticketOf(call, holder, call.body.secret);
  const challenge = await signIns.read(env, ticket);
  const approval = challenge && (await findApproval(env, challenge));
  if (challenge && !approval) return { connection: null };
  const tokens = approval && (await signIns.take(env, ticket)) && (await redeem(env, approval));
  if (!tokens)
    throw new SlipwayError("wrong_state", "This sign-in with ChatGPT has expired or was refused.", "Begin it again.");
  const { account, accountId } = claimsOf(tokens.id_token);
  const keyed = { kind: "chatgpt", baseUrl: modelUrlOf(env), apiKey: tokens.access_token, model: null } as const;
  // The address is the operator's choice, not the tenant's.
  const row = {
    ...(await connectionRow(env, holder, keyed, true)),
    ...(await sealTokens(env, holder.team, tokens)),
    account,
    accountId,
  };
  return { connection: await announce(call, "connectionSaved", await storeConnection(env, row)) };
}

const limitsOf = async ({ env }: Call, holder: Holder): ReturnType<typeof chatGptLimits> =>
  chatGptLimits(env, await requireConnection(env, holder, "codex"));

/** What this answers is trusted as the operator's own, so no tenant's runner is asked. */
async function askHost(env: Bindings, ask: "describeLocalCodex" | "readLocalCodex"): Promise<unknown> {
  return askRunner(env, (await readDeployment(env)).hostTeam ?? "", { ask });
}

export const modelHandlers = {
  "GET /teams/:team/connections": async (call) => ({
    connections: (await connectionsFor(call.env, own(call))).map(describeConnection),
  }),

  "PUT /teams/:team/connections": (call) => save(call, teams(call)),
  "DELETE /teams/:team/connections/:slot": (call) => remove(call, teams(call)),
  "POST /teams/:team/connections/test": (call) => test(call, teams(call)),
  "POST /teams/:team/connections/chatgpt": (call) => beginChatGpt(call, teams(call)),
  "PUT /teams/:team/connections/chatgpt": (call) => finishChatGpt(call, teams(call)),
  "GET /teams/:team/connections/chatgpt/limits": (call) => limitsOf(call, teams(call)),

  "PUT /teams/:team/personal-connections": (call) => save(call, own(call)),
  "DELETE /teams/:team/personal-connections/:slot": (call) => remove(call, own(call)),
  "POST /teams/:team/personal-connections/test": (call) => test(call, own(call)),
  "POST /teams/:team/personal-connections/chatgpt": (call) => beginChatGpt(call, own(call)),
  "PUT /teams/:team/personal-connections/chatgpt": (call) => finishChatGpt(call, own(call)),
  "GET /teams/:team/personal-connections/chatgpt/limits": (call) => limitsOf(call, own(call)),

  async "PATCH /teams/:team/personal-connections/:slot"(call) {
    const [row] = await database(call.env)
      .update(modelConnections)
      .set(call.body)
      .where(inSlot(own(call), slotOf(call)))
      .returning();
    if (!row) throw noConnection(own(call), slotOf(call));
    return announce(call, "connectionSaved", row);
  },

  "GET /teams/:team/connections/local": async ({ env }) => LocalCodex.parse(await askHost(env, "describeLocalCodex")),

  async "POST /teams/:team/connections/local"(call) {
    const body = ResponsesConnection.parse(await askHost(call.env, "readLocalCodex"));
    return save({ ...call, body }, teams(call));
  },
} satisfies Partial<Handlers>;
