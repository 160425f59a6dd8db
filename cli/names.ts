import { SlipwayError } from "../protocol/errors.ts";
import { wrongUsage } from "./flags.ts";

const folded = (name: string): string => name.trim().normalize().toLowerCase();

/** By id, else by name as it is written, else by name in any case. */
export function findNamed<Named extends { id: string; name: string }>(
  kind: "project" | "group" | "runner",
  all: Named[],
  given: string,
): Named {
  const [match, ...others] =
    [
      all.filter(({ id }) => id === given),
      all.filter(({ name }) => name === given),
      all.filter(({ name }) => folded(name) === folded(given)),
    ].find((matches) => matches.length > 0) ?? [];
  if (!match)
    throw new SlipwayError("not_found", `There is no ${kind} "${given}".`, `\`slipway ${kind} list\` shows them.`);
  if (others.length === 0) return match;
  const ids = [match, ...others].map(({ id }) => id);
  throw wrongUsage(`${ids.length} ${kind}s are named "${given}".`, `Name one by its id: ${ids.join(" or ")}.`);
}
