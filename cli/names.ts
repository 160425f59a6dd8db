import { SlipwayError } from "../protocol/errors.ts";
import { ID_LENGTH } from "../protocol/ids.ts";
import { wrongUsage } from "./flags.ts";

type Named = { id: string; name: string; email?: string | null };

const folded = (name: string): string => name.trim().normalize().toLowerCase();

export const isId = (text: string): boolean => text.length === ID_LENGTH && /^[0-9a-f]+$/.test(text);

/**
 * By id, else by verified email address, else by name as it is written, else by name in any case. People choose their own
 * names, so a name must not pass for somebody else's id or address.
 */
export function matchesOf<Item extends Named>(all: Item[], given: string): Item[] {
  return (
    [
      all.filter(({ id }) => id === given),
      all.filter(({ email }) => email && folded(email) === folded(given)),
      all.filter(({ name }) => name === given),
      all.filter(({ name }) => folded(name) === folded(given)),
    ].find((matches) => matches.length > 0) ?? []
  );
}

/** `list` is the command that shows them. */
export function findNamed<Item extends Named>(kind: string, all: Item[], given: string, list = `${kind} list`): Item {
  const [match, ...others] = matchesOf(all, given);
  const where = `\`slipway ${list}\` shows them.`;
  if (!match) throw new SlipwayError("not_found", `There is no ${kind} "${given}".`, where);
  if (others.length === 0) return match;
  const ids = [match, ...others].map(({ id }) => id);
  throw wrongUsage(`${ids.length} ${kind}s are named "${given}".`, `Name one by its id: ${ids.join(" or ")}. ${where}`);
}
