import { and, eq } from "drizzle-orm";
import { SlipwayError } from "../../protocol/errors.ts";
import { findAutomation, handOver, readAutomations } from "../automations/store.ts";
import type { AutomationRow } from "../automations/tables.ts";
import { type Bindings, database, type Http } from "../bindings.ts";
import { secretsOf } from "../forges/installation-tokens.ts";
import { hostOf, readForges } from "../forges/store.ts";
import { type ForgeRow, forges, gitHubApps } from "../forges/tables.ts";
import type { Handlers } from "../http/handlers.ts";
import { parseJson, readText } from "../http/input.ts";
import { together } from "../objects/transient.ts";
import { unseal } from "../vault/vault.ts";
import { requireSignature } from "../webhooks/hmac.ts";
import { Envelope, type ForgeHint, hintsOf } from "./hints.ts";

const NOTHING_ASKED = "It asks nothing of Slipway.";

const unknownAddress = (): SlipwayError =>
  new SlipwayError("not_found", "Nothing takes a forge's events at this address.", "Copy the URL again.");

/** A new webhook on GitHub sends a form. GitHub signs all of that, and Gitea only the event in it. */
async function signedEvent(http: Http, secret: string): Promise<unknown> {
  const body = await readText(http);
  const event = (body.startsWith("payload=") && new URLSearchParams(body).get("payload")) || body;
  await requireSignature(secret, http.req.header("x-hub-signature-256"), [...new Set([body, event])]);
  return parseJson(event);
}

function answersIn({ repository }: AutomationRow, connections: ForgeRow[], name: string): boolean {
  return hostOf(connections, repository ?? "")?.repository.toLowerCase() === name.toLowerCase();
}

function whyUnwanted({ spec: { trigger } }: AutomationRow, { type }: ForgeHint): string | null {
  if (trigger.kind !== "forge") return NOTHING_ASKED;
  if (type === "opened" && !trigger.reviewsOnOpening) return "The automation reviews only when it is asked to.";
  return type === "ciFailed" && trigger.followUps === 0 ? "The automation makes no follow-ups." : null;
}

/** Gives why not, if the automation has no use for any. */
async function offer(env: Bindings, automation: AutomationRow, hints: ForgeHint[]): Promise<string | null> {
  const reasons = hints.map((hint) => whyUnwanted(automation, hint));
  for (const hint of hints.filter((_, index) => reasons[index] === null))
    await handOver(env, automation, "number" in hint ? `#${hint.number}` : hint.commit, { kind: "forge", hint });
  return reasons.includes(null) ? null : reasons.join(" ");
}

export const forgeHookHandlers = {
  async "POST /forge-hooks/:team/:automation"({ env, http, params: { team, automation: id } }) {
    const [automation, connections] = await Promise.all([findAutomation(env, team, id), readForges(env, team)]);
    if (automation?.spec.trigger.kind !== "forge") throw unknownAddress();
    const event = await signedEvent(http, await unseal(env, team, automation.sealedSecret));
    const [hints, name] = [hintsOf(event), Envelope.safeParse(event).data?.repository.full_name];
    if (hints.length === 0 || !name) return { ignored: NOTHING_ASKED };
    // An organisation's webhook sends the events of all its repositories.
    if (!answersIn(automation, connections, name))
      return { ignored: `The automation does not answer in ${name}, or the team's connection to it is gone.` };
    return { ignored: await offer(env, automation, hints) };
  },

  async "POST /github-hooks/:app"({ env, http, params }) {
    const db = database(env);
    const app = await db.select().from(gitHubApps).where(eq(gitHubApps.id, params.app)).get();
    const secret = app && (await secretsOf(env, app)).webhook_secret;
    if (!secret) throw unknownAddress();
    const event = await signedEvent(http, secret);
    const [hints, { repository, installation } = {}] = [hintsOf(event), Envelope.safeParse(event).data];
    if (hints.length === 0 || !repository || !installation) return { ignored: NOTHING_ASKED };
    const isInstallation = and(eq(forges.app, params.app), eq(forges.installation, installation.id));
    const offers = (await db.select().from(forges).where(isInstallation)).map(async (connection) => {
      const all = await readAutomations(env, connection.team);
      const automation = all.find((each) => answersIn(each, [connection], repository.full_name));
      return automation && offer(env, automation, hints);
    });
    const outcomes = (await together(offers)).filter((outcome) => outcome !== undefined);
    return { ignored: outcomes.includes(null) ? null : (outcomes[0] ?? "No automation answers in this repository.") };
  },
} satisfies Partial<Handlers>;
