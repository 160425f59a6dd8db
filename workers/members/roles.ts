import { and, eq, exists, isNotNull, notExists, type SQL, sql } from "drizzle-orm";
import { hasRole, type Role } from "../../protocol/access.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Member as Listed } from "../../protocol/members.ts";
import { record } from "../audit/log.ts";
import type { Actor, Member } from "../auth/access.ts";
import { findMembership } from "../auth/standing.ts";
import { credentials, members, users } from "../auth/tables.ts";
import { type Bindings, database } from "../bindings.ts";
import { environments } from "../environments/tables.ts";
import { modelConnections } from "../models/tables.ts";
import { together } from "../objects/transient.ts";
import { readDeployment } from "../operator/deployment.ts";
import { accessChanged } from "../teams/changes.ts";
import { clearing, deleteBundles } from "../values/clearing.ts";
import { ofPerson } from "../values/shelves.ts";
import { invitations } from "./tables.ts";

/** What only an owner may do, no token may: it could otherwise make an owner of whoever holds it. */
export function requireMayGrant({ role, credential }: Member, granted: Role): void {
  if (granted !== "owner" || (role === "owner" && credential.scope === "account")) return;
  throw new SlipwayError(
    "forbidden",
    "Only an owner may make or unmake an owner, and not with an API token.",
    "Ask an owner of the team.",
  );
}

const isMember = (team: string, person: string): SQL | undefined =>
  and(eq(members.team, team), eq(members.user, person));

/**
 * The member still has the role for which the caller's right was checked, and is not the only owner. It is part of the
 * statement itself, so that two owners who step down at once do not both succeed.
 */
function mayChange(team: string, { id, role }: Listed): SQL | undefined {
  const another = sql`exists (select 1 from ${members} other where other.team = ${team} and other.role = 'owner' and other.user != ${id})`;
  return and(isMember(team, id), eq(members.role, role), role === "owner" ? another : undefined);
}

async function whyUnchanged(env: Bindings, team: string, { id, name, role }: Listed): Promise<SlipwayError> {
  if (role !== "owner" || (await findMembership(env, team, id))?.role !== role)
    return new SlipwayError("wrong_state", `Somebody has just changed ${name}'s membership.`, "Look at it again.");
  return new SlipwayError(
    "wrong_state",
    `${name} is the team's only owner.`,
    "Make another member an owner first, or delete the team.",
  );
}

async function refuseHostsOperator(env: Bindings, team: string, { id }: Listed): Promise<void> {
  if ((await readDeployment(env)).hostTeam !== team) return;
  if ((await database(env).$count(users, and(eq(users.id, id), eq(users.operator, true)))) === 0) return;
  throw new SlipwayError(
    "wrong_state",
    "The operator stays an owner of the deployment's first team.",
    "Create another team to work in.",
  );
}

/** Nobody's invitation outlasts their right to invite. */
const isInvitationOf = (team: string, person: string): SQL | undefined =>
  and(eq(invitations.team, team), eq(invitations.createdBy, person));

export async function changeRole(env: Bindings, team: string, actor: Actor, member: Listed, role: Role): Promise<void> {
  if (role === member.role) return;
  if (member.service && role === "owner")
    throw new SlipwayError("invalid_request", "A service account cannot be an owner.", "Make it an admin.");
  await refuseHostsOperator(env, team, member);
  const db = database(env);
  const isChanged = and(isMember(team, member.id), eq(members.role, role));
  const isLowered = hasRole(role, member.role) ? sql`false` : exists(db.select().from(members).where(isChanged));
  const [changed] = await db.batch([
    db.update(members).set({ role }).where(mayChange(team, member)).returning(),
    db.delete(invitations).where(and(isInvitationOf(team, member.id), isLowered)),
  ]);
  if (changed.length === 0) throw await whyUnchanged(env, team, member);
  await together([
    record(env, team, actor, "memberChanged", `${member.name}: ${member.role} to ${role}`),
    accessChanged(env, team, member.id),
  ]);
}

/** Their private tasks stay, seen by nobody unless they come back. */
export async function removeMember(env: Bindings, team: string, actor: Actor, member: Listed): Promise<void> {
  const db = database(env);
  const { id } = member;
  await refuseHostsOperator(env, team, member);
  // One transaction, so that no failure leaves a former member an invitation to come back by.
  const isGone = notExists(db.select().from(members).where(isMember(team, id)));
  const others = sql`(select json_group_array(value) from json_each(${environments.members}) where value != ${id})`;
  const [removed] = await db.batch([
    db.delete(members).where(mayChange(team, member)).returning(),
    db.delete(invitations).where(and(isInvitationOf(team, id), isGone)),
    db.delete(credentials).where(and(eq(credentials.team, team), eq(credentials.user, id), isGone)),
    db.delete(modelConnections).where(and(eq(modelConnections.team, team), eq(modelConnections.person, id), isGone)),
    ...clearing(env, ofPerson(team, id), isGone),
    db
      .update(environments)
      .set({ members: others })
      .where(and(eq(environments.team, team), isNotNull(environments.members), isGone)),
  ]);
  if (removed.length === 0) throw await whyUnchanged(env, team, member);
  const action = actor.person.id === id ? "memberLeft" : "memberRemoved";
  await together([
    record(env, team, actor, action, member.name),
    accessChanged(env, team, id),
    deleteBundles(env, ofPerson(team, id)),
  ]);
}
