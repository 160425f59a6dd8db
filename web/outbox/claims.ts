import { database, settled } from "../sync/database.ts";

/** Every tab has heard the outcome by then. A claim of a tab that closed halfway holds its letter no longer. */
const LASTS_MS = 30_000;

type Purpose = "send" | "take-back";
type Claim = { letter: string; purpose: Purpose; madeAt: number };

const withClaims = database("outbox", "claims");

/**
 * False if some tab has claimed the letter for the other purpose. Local storage cannot settle that, since a tab sees
 * the others' writes late, and a page on plain http has no Web Locks.
 */
export async function claim({ id, at }: { id: string; at: number }, purpose: Purpose): Promise<boolean> {
  // A letter that is posted again can have the same id.
  const letter = `${id}:${at}`;
  const first = await withClaims(async (claims) => {
    const stored: Claim[] = (await settled(claims.get("recent"))) ?? [];
    const recent = stored.filter(({ madeAt }) => Math.abs(Date.now() - madeAt) < LASTS_MS);
    const earlier = recent.find((other) => other.letter === letter);
    if (earlier && earlier.purpose !== purpose) return earlier.purpose;
    const others = recent.filter((other) => other !== earlier);
    await settled(claims.put([...others, { letter, purpose, madeAt: Date.now() }], "recent"));
    return purpose;
  });
  return first === undefined || first === purpose;
}
