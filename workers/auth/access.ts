import { and, eq, gt, isNull, or } from "drizzle-orm";
import type { Context } from "hono";
import type { Role } from "../../protocol/accounts.ts";
import type { Permission } from "../../protocol/api.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Pool } from "../../protocol/runners.ts";
import type { Person } from "../../protocol/values.ts";
import { type Bindings, database } from "../bindings.ts";
import { runners } from "../fleet/tables.ts";
import { digest } from "../ids.ts";
import { publicOrigin, sessionSecret } from "./sessions.ts";
import { credentials, members, users } from "./tables.ts";

type Http = Context<{ Bindings: Bindings }>;

export type Member = { person: Person; operator: boolean };
export type RunnerIdentity = { runner: string; team: string; pool: Pool };

export type CallerWith<Granted extends Permission> = Granted extends "public" | "installer"
  ? undefined
  : Granted extends "runner"
    ? RunnerIdentity
    : Member;

const ROLES_WITH: Record<Exclude<Permission, "public" | "installer" | "runner" | "signedIn">, Role[]> = {
  read: ["owner", "admin", "member", "viewer"],
  work: ["owner", "admin", "member"],
  manage: ["owner", "admin"],
  operate: ["owner", "admin"],
};

/** The one place that decides access. It says who the caller is, or throws. */
export async function authorise(
  http: Http,
  permission: Permission,
  team: string | undefined,
): Promise<CallerWith<Permission>> {
  const token = http.req.header("authorization")?.replace(/^Bearer +/i, "");
  if (token === undefined) refuseOtherOrigins(http);
  if (permission === "public") return undefined;

  if (permission === "installer") {
    if (!token || (await digest(token)) !== (await digest(http.env.INSTALLER_TOKEN))) throw unauthenticated();
    return undefined;
  }

  if (permission === "runner") {
    const runner =
      token &&
      (await database(http.env)
        .select({ runner: runners.id, team: runners.team, pool: runners.pool })
        .from(runners)
        .where(eq(runners.tokenHash, await digest(token)))
        .get());
    if (!runner) throw unauthenticated();
    if (runner.pool === "team" && team !== undefined && team !== runner.team)
      throw new SlipwayError("forbidden", "This runner serves another team.", "Enrol it in this one.");
    return runner;
  }

  const secret = token ?? (await sessionSecret(http));
  const found = secret && (await findPerson(http.env, token === undefined ? "session" : "token", secret, team ?? ""));
  if (!found) throw unauthenticated();
  const { person, operator, role } = found;
  if (permission === "signedIn") return { person, operator };
  if (!role)
    throw new SlipwayError(
      "not_found",
      `You are not in a team with the id ${team}.`,
      "Check which account and team you are using.",
    );
  if (!ROLES_WITH[permission].includes(role))
    throw new SlipwayError("forbidden", `A team's ${role} may not do this.`, "Ask an admin of the team.");
  if (permission === "operate") requireOperator(found);
  return { person, operator };
}

export function requireOperator({ operator }: Member): void {
  if (!operator)
    throw new SlipwayError("forbidden", "Only the operator may do this.", "Ask the person who runs this deployment.");
}

async function findPerson(
  env: Bindings,
  kind: "session" | "token",
  secret: string,
  team: string,
): Promise<(Member & { role: Role | null }) | undefined> {
  const worksInTeam = or(isNull(credentials.team), eq(credentials.team, team));
  const isLive = or(isNull(credentials.expiresAt), gt(credentials.expiresAt, Date.now()));
  return database(env)
    .select({ person: { id: users.id, name: users.name }, operator: users.operator, role: members.role })
    .from(credentials)
    .innerJoin(users, eq(users.id, credentials.user))
    .leftJoin(members, and(eq(members.team, team), eq(members.user, users.id), worksInTeam))
    .where(and(eq(credentials.hash, await digest(secret)), eq(credentials.kind, kind), isLive))
    .get();
}

/** A browser attaches the cookie whichever page asks, and a page on another port of this host counts as the same site. */
function refuseOtherOrigins(http: Http): void {
  const origin = http.req.header("origin");
  if (origin === undefined || origin === publicOrigin(http) || URL.parse(origin)?.host === new URL(http.req.url).host)
    return;
  throw new SlipwayError(
    "forbidden",
    `Requests from ${origin} are not accepted.`,
    "Open Slipway at its public URL, or use an API token.",
  );
}

function unauthenticated(): SlipwayError {
  return new SlipwayError(
    "unauthenticated",
    "The request has no valid token or session.",
    "Run `npx slipway link` to sign in, or send an API token.",
  );
}
