import { eq } from "drizzle-orm";
import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";

import { members } from "../auth/tables.ts";
import { type Bindings, database } from "../bindings.ts";
import { environments } from "../environments/tables.ts";
import { readTeam } from "../teams/store.ts";

const COUNTED = {
  members: { table: members, most: limits.members },
  environments: { table: environments, most: Number.POSITIVE_INFINITY },
};

export async function requireRoom(env: Bindings, team: string, what: keyof typeof COUNTED): Promise<void> {
  const { table, most } = COUNTED[what];
  const [{ quota }, count] = await Promise.all([
    readTeam(env, team),
    database(env).$count(table, eq(table.team, team)),
  ]);
  const allowed = Math.min(quota[what] ?? most, most);
  if (count >= allowed)
    throw new SlipwayError(
      "quota_reached",
      `This team has as many ${what} as it may have: ${allowed}.`,
      "Ask the operator for a larger quota.",
    );
}
