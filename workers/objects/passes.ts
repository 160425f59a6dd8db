import type { Connection } from "partyserver";
import type { PersonPermission } from "../../protocol/access.ts";
import type { Person } from "../../protocol/values.ts";
import { type Caller, refusalOf } from "../auth/access.ts";
import { type Address, type Standing, standingOf } from "../auth/standing.ts";
import type { Bindings } from "../bindings.ts";

/** What let a socket or a terminal open. It stays open only while the same request would still be granted. */
export type Pass = { person: Person; credential: string; permission: PersonPermission; expiresAt: number | null };

export type Right = Pick<Pass, "credential" | "permission">;

/** Something that is open under a pass. */
export type Opening = Right & { end(): void; isOutdated?(standing: Standing): boolean };

/** When the first of the passes that still hold expires. Null if none holds. */
export type Verdict = number | null;

const PASS_TAG = "pass:";
const PERSON_TAG = "person:";

export function passOf({ person, credential: { hash, expiresAt }, permission }: Caller): Pass {
  return { person, credential: hash, permission, expiresAt };
}

export const personTag = (person: string): string => PERSON_TAG + person;

/** Tags outlast hibernation, and cost no storage. */
export function tagsOf({ person, credential, permission }: Pass): string[] {
  return [personTag(person.id), PASS_TAG + JSON.stringify({ credential, permission } satisfies Right)];
}

const tagged = ({ tags }: Connection, prefix: string): string | undefined =>
  tags.find((tag) => tag.startsWith(prefix))?.slice(prefix.length);

export const personOf = (connection: Connection): string | undefined => tagged(connection, PERSON_TAG);

/** A runner's socket has no pass. */
export function openingOf(connection: Connection, end = (): void => turnAway(connection)): Opening[] {
  const right = tagged(connection, PASS_TAG);
  return right ? [{ ...(JSON.parse(right) satisfies Right), end }] : [];
}

/** Its client connects again, and then hears why not. */
export function turnAway(connection: Pick<WebSocket, "close">): void {
  connection.close(4001, "Your access has changed.");
}

/** Ends what would no longer be granted. */
export async function review(env: Bindings, address: Address, openings: Opening[]): Promise<Verdict> {
  const byCredential = Map.groupBy(openings, ({ credential }) => credential);
  const expiries = await Promise.all(
    [...byCredential].map(async ([credential, own]) => {
      const standing = await standingOf(env, credential, address);
      const ended = own.filter(
        ({ permission, isOutdated }) => !standing || refusalOf(standing, permission, address) || isOutdated?.(standing),
      );
      for (const opening of ended) opening.end();
      return ended.length < own.length ? [standing?.credential.expiresAt ?? Number.MAX_SAFE_INTEGER] : [];
    }),
  );
  return expiries.flat().length > 0 ? Math.min(...expiries.flat()) : null;
}
