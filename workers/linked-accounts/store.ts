import { and, eq, getTableColumns } from "drizzle-orm";
import { newId, randomHex } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import type { LinkedAccount } from "../../protocol/linked-accounts.ts";
import { record } from "../audit/log.ts";
import { findMembership } from "../auth/standing.ts";
import { members, users } from "../auth/tables.ts";
import { Tickets } from "../auth/tickets.ts";
import { type Bindings, database } from "../bindings.ts";
import { methods } from "../sign-in/tables.ts";
import { linkedAccounts } from "./tables.ts";

const CODE_DIGITS = 16;
const LINKING = new RegExp(`\\blink\\s+\`?([0-9a-f]{${CODE_DIGITS}})\\W*$`, "i");

/** An account on a forge or in Linear, as that site has described it. */
export type Outsider = { site: string; subject: string; login: string };

type Wish = { team: string; person: string; site: string; login: string };

/** A code is posted where others read it, so it works only from the account that it was made for. */
const codes = new Tickets<Wish>("linked-account", limits.linkCodeMs);

/** The code in a request to link, if the text is one. */
export const codeIn = (text: string): string | undefined =>
  text.length < 300 ? LINKING.exec(text)?.[1]?.toLowerCase() : undefined;

export async function beginLinking(env: Bindings, wish: Wish): Promise<{ comment: string; expiresAt: number }> {
  const code = randomHex(CODE_DIGITS);
  return { comment: `@slipway link ${code}`, expiresAt: await codes.issue(env, code, wish) };
}

/** Says whether it did. The code stays good, so that a second try ends as the first did. */
export async function finishLinking(env: Bindings, team: string, account: Outsider, code: string): Promise<boolean> {
  const { site, subject, login } = account;
  const wish = await codes.read(env, code);
  const isMeant = wish?.team === team && wish.site === site && wish.login.toLowerCase() === login.toLowerCase();
  const member = isMeant ? await findMembership(env, team, wish.person) : undefined;
  if (!member) return false;
  const own = { user: member.person.id, login, createdAt: Date.now() };
  await database(env)
    .insert(linkedAccounts)
    .values({ id: newId(), team, site, subject, ...own })
    .onConflictDoUpdate({ target: [linkedAccounts.team, linkedAccounts.site, linkedAccounts.subject], set: own });
  await record(env, team, { person: member.person, address: null }, "accountLinked", `${login} at ${site}`);
  return true;
}

/** The member who has linked an account, or who signs in to Slipway with it. */
export async function findLinked(
  env: Bindings,
  team: string,
  { site, subject }: Outsider,
): Promise<string | undefined> {
  const db = database(env);
  const [linked, signedIn] = await db.batch([
    db
      .select({ user: linkedAccounts.user })
      .from(linkedAccounts)
      .where(and(eq(linkedAccounts.team, team), eq(linkedAccounts.site, site), eq(linkedAccounts.subject, subject))),
    db
      .select({ user: methods.user })
      .from(methods)
      .innerJoin(members, and(eq(members.user, methods.user), eq(members.team, team)))
      .where(and(eq(methods.issuer, site), eq(methods.subject, subject))),
  ]);
  return (linked[0] ?? signedIn[0])?.user;
}

export function readLinkedAccounts(env: Bindings, team: string): Promise<LinkedAccount[]> {
  const { id, site, login, createdAt } = getTableColumns(linkedAccounts);
  return database(env)
    .select({ id, site, login, createdAt, person: { id: users.id, name: users.name } })
    .from(linkedAccounts)
    .innerJoin(users, eq(users.id, linkedAccounts.user))
    .where(eq(linkedAccounts.team, team))
    .orderBy(createdAt);
}
