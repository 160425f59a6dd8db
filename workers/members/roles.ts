import { and, eq, isNotNull, ne, or, type SQL, sql } from "drizzle-orm";
import { hasRole, type Role } from "../../protocol/access.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Member as Listed } from "../../protocol/members.ts";
import { record } from "../audit/log.ts";
import type { Actor, Member } from "../auth/access.ts";
import { credentials, members, users } from "../auth/tables.ts";
import { type Bindings, database } from "../bindings.ts";
import { environments } from "../environments/tables.ts";
import { modelConnections } from "../models/tables.ts";
import { readDeployment } from "../operator/deployment.ts";
import { accessChanged } from "../teams/changes.ts";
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

/** Part of the statement itself, so that two owners who step down at once do not both succeed. */
function leavesAnOwner(team: string, person: string): SQL | undefined {
  const another = sql`exists (select 1 from ${members} other where other.team = ${team} and other.role = 'owner' and other.user != ${person})`;
  return and(isMember(team, person), or(ne(members.role, "owner"), another));
}

function lastOwner({ name }: Listed): SlipwayError {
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
async function withdrawInvitationsOf(env: Bindings, team: string, person: string): Promise<void> {
  await database(env)
    .delete(invitations)
    .where(and(eq(invitations.team, team), eq(invitations.createdBy, person)));
}

export async function changeRole(env: Bindings, team: string, actor: Actor, member: Listed, role: Role): Promise<void> {
  if (role === member.role) return;
  if (member.service && role === "owner")
    throw new SlipwayError("invalid_request", "A service account cannot be an owner.", "Make it an admin.");
  await refuseHostsOperator(env, team, member);
  const changed = await database(env).update(members).set({ role }).where(leavesAnOwner(team, member.id)).returning();
  if (changed.length === 0) throw lastOwner(member);
  if (!hasRole(role, member.role)) await withdrawInvitationsOf(env, team, member.id);
  await record(env, team, actor, "memberChanged", `${member.name}: ${member.role} to ${role}`);
  await accessChanged(env, team, member.id);
}

/** Their private tasks stay, seen by nobody unless they come back. */
export async function removeMember(env: Bindings, team: string, actor: Actor, member: Listed): Promise<void> {
  const db = database(env);
  await refuseHostsOperator(env, team, member);
  const removed = await db.delete(members).where(leavesAnOwner(team, member.id)).returning();
  if (removed.length === 0) throw lastOwner(member);
  await Promise.all([
    withdrawInvitationsOf(env, team, member.id),
    db.delete(credentials).where(and(eq(credentials.team, team), eq(credentials.user, member.id))),
    db.delete(modelConnections).where(and(eq(modelConnections.team, team), eq(modelConnections.person, member.id))),
    db
      .update(environments)
      .set({
        members: sql`(select json_group_array(value) from json_each(${environments.members}) where value != ${member.id})`,
      })
      .where(and(eq(environments.team, team), isNotNull(environments.members))),
    record(env, team, actor, actor.person.id === member.id ? "memberLeft" : "memberRemoved", member.name),
    accessChanged(env, team, member.id),
  ]);
}
