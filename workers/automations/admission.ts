import { type Problem, problemOf, SlipwayError } from "../../protocol/errors.ts";
import { findMembership, mayWorkIn } from "../auth/standing.ts";
import { findLinked } from "../linked-accounts/store.ts";
import type { Ask, Desk, Heard } from "./asks.ts";

// Who may ask for work. A refusal may be read by anybody, so it names nothing of the team's.

const refusals = {
  unlinked: {
    code: "forbidden",
    message: "Only members of the Slipway team who have linked this account can ask for work.",
    hint: "If you are one, link it in Slipway under Settings, Linked accounts, and ask again.",
  },
  lacksRight: {
    code: "forbidden",
    message: "Your role in Slipway does not let you start this work.",
    hint: "Ask an admin of the team.",
  },
  paused: { code: "wrong_state", message: "Slipway is paused here.", hint: "Ask again once an admin has resumed it." },
} satisfies Record<string, Problem>;

/** The forge, or Linear, may answer another time. */
export const isPassing = ({ code }: SlipwayError): boolean =>
  code.endsWith("_unreachable") || code === "too_many_requests";

export async function admit({ env, automation }: Desk, heard: Heard & { type: "ask" }): Promise<Ask | Problem> {
  const { team, owner, spec, pause } = automation;
  const { from, thread, isSpoken } = heard;
  const person = from ? await findLinked(env, team, from) : owner.id;
  if (!person) return refusals.unlinked;
  const member = await findMembership(env, team, person);
  if (!member || !mayWorkIn(member, spec.environment)) return refusals.lacksRight;
  if (pause) return refusals.paused;
  try {
    return { ...(await heard.plan()), thread, isSpoken, asker: member.person };
  } catch (error) {
    if (error instanceof SlipwayError && !isPassing(error)) return problemOf(error);
    throw error;
  }
}
