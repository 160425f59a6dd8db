import { eq } from "drizzle-orm";
import { database } from "../bindings.ts";
import type { Handlers } from "../http/handlers.ts";
import { teams } from "../teams/tables.ts";
import { issueLink, signIn, signOut } from "./sessions.ts";
import { members } from "./tables.ts";

export const authHandlers = {
  "POST /sign-in-links": ({ http, caller }) => issueLink(http, caller.person.id),

  async "POST /session"({ http, body }) {
    await signIn(http, body.code);
    return {};
  },

  async "DELETE /session"({ http }) {
    await signOut(http);
    return {};
  },

  async "GET /account"({ env, caller: { person, operator } }) {
    const own = await database(env)
      .select({ id: teams.id, name: teams.name, role: members.role })
      .from(members)
      .innerJoin(teams, eq(teams.id, members.team))
      .where(eq(members.user, person.id))
      .orderBy(members.createdAt);
    return { ...person, operator, teams: own };
  },
} satisfies Partial<Handlers>;
