import { z } from "zod";
import { SlipwayError } from "../../protocol/errors.ts";
import { handOver, readAutomations } from "../automations/store.ts";
import type { AutomationRow } from "../automations/tables.ts";
import type { Handlers } from "../http/handlers.ts";
import { parseJson, readText } from "../http/input.ts";
import { reporterOf } from "../monitor/requests.ts";
import { unseal } from "../vault/vault.ts";
import { requireSignature } from "../webhooks/hmac.ts";
import { postToLinear } from "./activities.ts";
import { LinearEvent, threadOf } from "./events.ts";
import { findLinearConnection } from "./store.ts";

/** Linear stamps each try of a delivery anew. */
const TOLERANCE_MS = 60_000;

const Stamped = z.object({
  webhookTimestamp: z.number().refine((time) => Math.abs(Date.now() - time) <= TOLERANCE_MS),
});

function automationFor(all: AutomationRow[], key: string): AutomationRow | undefined {
  const answering = (team: string | null): AutomationRow | undefined =>
    all.find(({ spec: { trigger } }) => trigger.kind === "linear" && trigger.team === team);
  return answering(key) ?? answering(null);
}

export const linearHookHandlers = {
  async "POST /linear-hooks/:team"({ env, http, params: { team } }) {
    const [body, connection, automations] = await Promise.all([
      readText(http),
      findLinearConnection(env, team),
      readAutomations(env, team),
    ]);
    if (!connection)
      throw new SlipwayError("not_found", "Nothing takes Linear's events at this address.", "Connect Linear first.");
    const secret = await unseal(env, team, connection.sealedWebhookSecret);
    await requireSignature(secret, http.req.header("linear-signature"), [body]);
    const sent = parseJson(body);
    if (!Stamped.safeParse(sent).success)
      throw new SlipwayError(
        "unauthenticated",
        "The event's webhookTimestamp is more than a minute off.",
        "Send it anew.",
      );

    const event = LinearEvent.safeParse(sent).data;
    if (event?.organizationId !== connection.organisation)
      return { ignored: "It is no event of an agent session in the connected workspace." };
    const { issue } = event.agentSession;
    const automation = issue && automationFor(automations, issue.team.key);
    if (automation) {
      await handOver(env, automation, issue.id, { kind: "linear", event });
      return { ignored: null };
    }
    const ignored = issue
      ? `No automation in Slipway answers for the team ${issue.team.key}.`
      : "Slipway works only on issues.";
    const letter = {
      id: crypto.randomUUID(),
      thread: threadOf(event),
      reply: { type: "notice", message: ignored, isError: true },
    } as const;
    http.executionCtx.waitUntil(
      postToLinear(env, team, letter, false).catch((error) => reporterOf(http)("Linear could not be answered.", error)),
    );
    return { ignored };
  },
} satisfies Partial<Handlers>;
