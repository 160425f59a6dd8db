import { eq } from "drizzle-orm";
import { newId } from "../../protocol/ids.ts";
import type { ModelConnectionInput } from "../../protocol/models.ts";
import { credentials, members, users } from "../auth/tables.ts";
import { type Bindings, database } from "../bindings.ts";
import { issueEnrolmentToken } from "../fleet/enrolment.ts";
import type { Handlers } from "../http/handlers.ts";
import { digest } from "../ids.ts";
import { connectionRow } from "../models/connections.ts";
import { modelConnections } from "../models/tables.ts";
import { teamObject } from "../objects/names.ts";
import { connect } from "../objects/peers.ts";
import { teams } from "./tables.ts";

type Owner = { team: string; user: string };

export const teamHandlers = {
  "GET /teams/:team/socket": ({ env, params, caller }) =>
    connect(teamObject(env, params.team), { role: "member", person: caller.person.id }),

  async "POST /installation"({ env, body }) {
    const { team, user } = (await findOwner(env)) ?? (await createOwner(env, body.ownerName, body.model));
    // Derived rather than random, so that each start does not leave one more live token behind.
    const token = `slipway_${await digest(`owner:${env.INSTALLER_TOKEN}`)}`;
    const credential = { hash: await digest(token), kind: "token" as const, user, team, createdAt: Date.now() };
    await database(env).insert(credentials).values(credential).onConflictDoNothing();
    const enrolment = await issueEnrolmentToken(env, team, { pool: "team", reusable: false });
    return { team, token, enrolmentToken: enrolment.token };
  },
} satisfies Partial<Handlers>;

function findOwner(env: Bindings): Promise<Owner | undefined> {
  return database(env)
    .select({ team: members.team, user: members.user })
    .from(users)
    .innerJoin(members, eq(members.user, users.id))
    .where(eq(users.operator, true))
    .orderBy(members.createdAt)
    .get();
}

async function createOwner(env: Bindings, name: string, model: ModelConnectionInput | undefined): Promise<Owner> {
  const db = database(env);
  const [team, user, createdAt] = [newId(), newId(), Date.now()];
  const connection = model && (await connectionRow(env, team, model, true));
  await db.batch([
    db.insert(teams).values({ id: team, name: `${name}'s team`, createdAt }),
    db.insert(users).values({ id: user, name, operator: true, createdAt }),
    db.insert(members).values({ team, user, role: "owner", createdAt }),
    ...(connection ? [db.insert(modelConnections).values(connection)] : []),
  ]);
  return { team, user };
}
