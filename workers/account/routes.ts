import { and, eq, sql } from "drizzle-orm";
import type { Account } from "../../protocol/accounts.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { type Caller, notInTeam } from "../auth/access.ts";
import { findCredential, issueToken, listCredentials, revoke } from "../auth/credentials.ts";
import { forgetSession, issueLink } from "../auth/sessions.ts";
import { findMembership } from "../auth/standing.ts";
import { members, users } from "../auth/tables.ts";
import { type Bindings, database } from "../bindings.ts";
import type { Handlers } from "../http/handlers.ts";
import { emailOfUser } from "../sign-in/accounts.ts";
import { methods, providers } from "../sign-in/tables.ts";
import { mayCreateTeams } from "../teams/store.ts";
import { teams } from "../teams/tables.ts";

/** Part of the statement itself, so that two removals at once do not both succeed. A removed provider is no way in. */
const leavesAWay = sql`exists (
  select 1 from ${methods} other where other.user = ${methods}.user and other.id != ${methods}.id
    and (other.kind = 'passkey' or other.issuer in (select url from ${providers}))
)`;

async function describeAccount(env: Bindings, caller: Caller): Promise<Account> {
  const db = database(env);
  const { person, operator, credential } = caller;
  const [[user], own, mayCreate] = await Promise.all([
    db.select({ name: users.name, email: emailOfUser }).from(users).where(eq(users.id, person.id)),
    db
      .select({ id: teams.id, name: teams.name, role: members.role })
      .from(members)
      .innerJoin(teams, eq(teams.id, members.team))
      .where(and(eq(members.user, person.id), credential.team ? eq(teams.id, credential.team) : undefined))
      .orderBy(members.createdAt),
    mayCreateTeams(env, caller),
  ]);
  return { ...person, email: null, ...user, operator, mayCreateTeams: mayCreate, teams: own };
}

export const accountHandlers = {
  "GET /account": ({ env, caller }) => describeAccount(env, caller),

  async "PATCH /account"({ env, caller, body }) {
    await database(env).update(users).set(body).where(eq(users.id, caller.person.id));
    return describeAccount(env, caller);
  },

  async "DELETE /session"({ env, http, caller }) {
    await revoke(env, caller, caller.credential);
    if (caller.credential.kind === "session") forgetSession(http);
    return {};
  },

  "POST /sign-in-links": ({ http, caller, query: { minutes } }) =>
    issueLink(http, caller.person.id, minutes ? minutes * 60_000 : limits.signInLinkMs),

  "GET /account/credentials": async ({ env, caller }) => ({
    credentials: await listCredentials(env, caller, caller.person.id),
  }),

  async "DELETE /account/credentials/:credential"({ env, caller, params }) {
    await revoke(env, caller, await findCredential(env, caller.person.id, params.credential));
    return {};
  },

  async "POST /account/tokens"({ env, caller, body }) {
    if (!(await findMembership(env, body.team, caller.person.id))) throw notInTeam(body.team);
    return issueToken(env, caller, caller.person, body);
  },

  async "GET /account/methods"({ env, caller }) {
    const { id, kind, name, detail, createdAt } = methods;
    const query = database(env).select({ id, kind, name, detail, createdAt }).from(methods);
    return { methods: await query.where(eq(methods.user, caller.person.id)).orderBy(createdAt) };
  },

  async "DELETE /account/methods/:method"({ env, caller, params }) {
    const db = database(env);
    const isNamed = and(eq(methods.user, caller.person.id), eq(methods.id, params.method));
    if ((await db.$count(methods, isNamed)) === 0)
      throw new SlipwayError(
        "not_found",
        `You have no way to sign in with the id ${params.method}.`,
        "List them first.",
      );
    // The operator can always get a link from the install.
    const removed = await db
      .delete(methods)
      .where(and(isNamed, caller.operator ? undefined : leavesAWay))
      .returning();
    if (removed.length === 0)
      throw new SlipwayError("wrong_state", "You would have no way left to sign in.", "Add another first.");
    return {};
  },
} satisfies Partial<Handlers>;
