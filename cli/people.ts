import type { Member } from "../protocol/members.ts";
import type { Connection } from "./connection.ts";
import { notEmpty, repeatable } from "./flags.ts";
import { findNamed, isId } from "./names.ts";

export const PERSON_HELP = 'a name, an email address, an id or "me"';
export const MENTION_FLAG = [
  "--mention <person>",
  "put the shared task into this member's inbox (repeatable)",
  repeatable(notEmpty),
] as const;

export async function readMembers(edge: Connection): Promise<Member[]> {
  return (await edge.call("GET /teams/:team/members", { team: edge.team })).members;
}

/** `members` spares a request to a caller who has them. */
export async function findMember(edge: Connection, given: string, members?: Member[]): Promise<Member> {
  const named = given === "me" ? (await edge.call("GET /account", {})).id : given;
  return findNamed("member", members ?? (await readMembers(edge)), named);
}

/** Their ids. */
export async function findPeople(edge: Connection, given: string[] | undefined): Promise<string[] | undefined> {
  if (!given) return undefined;
  const members = await readMembers(edge);
  return Promise.all(given.map(async (each) => (await findMember(edge, each, members)).id));
}

/** An id is taken as it is, since tasks, usage and the audit log outlast a membership. */
export async function personFilter(edge: Connection, given: string | undefined): Promise<string | undefined> {
  return given === undefined || isId(given) ? given : (await findMember(edge, given)).id;
}
