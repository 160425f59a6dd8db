import type { Credential } from "../../protocol/accounts.ts";
import type { Invitation, Member, Quota, Team, TeamOverview } from "../../protocol/members.ts";
import type { OwnTeam } from "../teams.ts";
import { ago, count, moment, oneLine, table } from "../terminal.ts";

const CREDENTIAL_KINDS = { session: "browser", login: "login", token: "token", install: "install" };

export function ownTeamTable(teams: OwnTeam[], current: string | null): string {
  const rows = teams.map(({ id, name, role }) => [id, role, id === current ? "yes" : "", name]);
  return table([["ID", "ROLE", "IN USE", "NAME"], ...rows]);
}

export function describeRetention({ retentionDays: days }: Team): string {
  if (days === null) return "Tasks are kept until somebody deletes them.";
  return `A task is deleted after ${days === 1 ? "1 day" : `${days} days`} without activity.`;
}

function describeQuota({ turns, members, environments }: Quota): string {
  const parts = Object.entries({ "turns at once": turns, members, environments });
  return parts.flatMap(([what, most]) => (most === null ? [] : `${what}: ${count(most)}`)).join(", ") || "none";
}

export function describeTeam(team: Team): string {
  return table([
    ["Name", team.name],
    ["Id", team.id],
    ["Retention", describeRetention(team)],
    ["Quota", describeQuota(team.quota)],
    ["Operator", team.host ? "This is their own team." : team.vouched ? "Lends it runners." : "Lends it no runners."],
    ["Created", ago(team.createdAt)],
  ]);
}

export function overviewTable(teams: TeamOverview[]): string {
  const within = (used: number, most: number | null): string => (most === null ? String(used) : `${used}/${most}`);
  const rows = teams.map((team) => [
    team.id,
    oneLine(team.name, 40),
    team.host ? "host" : team.vouched ? "yes" : "no",
    within(team.members, team.quota.members),
    within(team.environments, team.quota.environments),
    within(team.runningTurns, team.quota.turns),
    count(team.tasks),
    count(team.monthTokens),
    oneLine(team.owners.join(", "), 60),
  ]);
  const heading = ["ID", "NAME", "VOUCHED", "MEMBERS", "ENVIRONMENTS", "TURNS", "TASKS", "MONTH'S TOKENS", "OWNERS"];
  return table([heading, ...rows]);
}

export function memberTable(members: Member[]): string {
  const rows = members.map(({ id, name, role, service, email, createdAt }) => [
    id,
    role,
    service ? "service" : "person",
    ago(createdAt),
    name,
    email ?? "",
  ]);
  return table([["ID", "ROLE", "KIND", "JOINED", "NAME", "EMAIL"], ...rows]);
}

export function invitationTable(invitations: Invitation[]): string {
  const rows = invitations.map(({ id, role, uses, expiresAt, createdBy, note }) => [
    id,
    role,
    String(uses),
    moment(expiresAt),
    createdBy.name,
    note ?? "",
  ]);
  return table([["ID", "ROLE", "USES LEFT", "EXPIRES", "BY", "NOTE"], ...rows]);
}

export function credentialTable(credentials: Credential[], teams: OwnTeam[]): string {
  const rows = credentials.map(({ id, kind, scope, team, current, usedAt, expiresAt, name }) => [
    id,
    CREDENTIAL_KINDS[kind],
    scope,
    team === null ? "all" : (teams.find((own) => own.id === team)?.name ?? team),
    current ? "by this command" : usedAt === null ? "never" : ago(usedAt),
    expiresAt === null ? "never" : moment(expiresAt),
    name,
  ]);
  return table([["ID", "KIND", "SCOPE", "TEAM", "USED", "EXPIRES", "NAME"], ...rows]);
}
