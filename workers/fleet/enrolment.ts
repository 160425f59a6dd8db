import { and, eq, gt, lt } from "drizzle-orm";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Enrolment } from "../../protocol/fleet.ts";
import { newId, randomHex } from "../../protocol/ids.ts";
import { type Bindings, database } from "../bindings.ts";
import { digest } from "../ids.ts";
import { enrolmentTokens, runners } from "./tables.ts";

const ENROLMENT_MS = 60 * 60_000;

export async function issueEnrolmentToken(env: Bindings, team: string): Promise<string> {
  const db = database(env);
  const token = `slipway_enrol_${randomHex(48)}`;
  await db.batch([
    db.delete(enrolmentTokens).where(lt(enrolmentTokens.expiresAt, Date.now())),
    db.insert(enrolmentTokens).values({ team, hash: await digest(token), expiresAt: Date.now() + ENROLMENT_MS }),
  ]);
  return token;
}

/** Spends an enrolment token on a runner's own, lasting one. */
export async function enrol(env: Bindings, enrolmentToken: string, name: string): Promise<Enrolment> {
  const db = database(env);
  const [spent] = await db
    .delete(enrolmentTokens)
    .where(and(eq(enrolmentTokens.hash, await digest(enrolmentToken)), gt(enrolmentTokens.expiresAt, Date.now())))
    .returning();
  if (!spent)
    throw new SlipwayError(
      "unauthenticated",
      "This enrolment token has been used or has expired.",
      "Ask for a new one.",
    );
  const enrolment = { id: newId(), team: spent.team, token: `slipway_runner_${randomHex(48)}` };
  await db.insert(runners).values({
    team: spent.team,
    id: enrolment.id,
    name,
    tokenHash: await digest(enrolment.token),
    createdAt: Date.now(),
  });
  return enrolment;
}
