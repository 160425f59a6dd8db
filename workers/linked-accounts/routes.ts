import { eq } from "drizzle-orm";
import { hasRole } from "../../protocol/access.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { LINEAR_SITE } from "../../protocol/linear.ts";
import type { LinkedAccount } from "../../protocol/linked-accounts.ts";
import { audit } from "../audit/log.ts";
import { database } from "../bindings.ts";
import { readForges, siteOf, type Visit } from "../forges/store.ts";
import type { Handlers } from "../http/handlers.ts";
import { findLinearConnection } from "../linear/store.ts";
import { beginLinking, readLinkedAccounts } from "./store.ts";
import { linkedAccounts } from "./tables.ts";

async function sitesOf({ env, params: { team } }: Visit): Promise<string[]> {
  const [forges, linear] = await Promise.all([readForges(env, team), findLinearConnection(env, team)]);
  return [...new Set(forges.map(({ url }) => siteOf(url))), ...(linear ? [LINEAR_SITE] : [])];
}

async function visibleAccounts({ env, params, caller }: Visit): Promise<LinkedAccount[]> {
  const all = await readLinkedAccounts(env, params.team);
  return all.filter(({ person }) => person.id === caller.person.id || hasRole(caller.role, "admin"));
}

export const linkedAccountHandlers = {
  async "GET /teams/:team/linked-accounts"(request) {
    const [accounts, sites] = await Promise.all([visibleAccounts(request), sitesOf(request)]);
    return { accounts, sites };
  },

  async "POST /teams/:team/linked-accounts"(request) {
    const { env, params, caller, body } = request;
    const [site, sites] = [siteOf(body.site), await sitesOf(request)];
    if (!sites.includes(site))
      throw new SlipwayError(
        "not_found",
        `The team has no connection to ${site}.`,
        sites.length > 0 ? `It has one to ${sites.join(" and ")}.` : "An admin connects a forge, or Linear, first.",
      );
    if (site === LINEAR_SITE && !body.login.includes("@"))
      throw new SlipwayError("invalid_request", "Linear knows you by your e-mail address.", "Give that as the login.");
    return beginLinking(env, { team: params.team, person: caller.person.id, site, login: body.login });
  },

  async "DELETE /teams/:team/linked-accounts/:link"(request) {
    const { env, params } = request;
    const account = (await visibleAccounts(request)).find(({ id }) => id === params.link);
    if (!account)
      throw new SlipwayError("not_found", `You have no linked account with the id ${params.link}.`, "List them first.");
    await database(env).delete(linkedAccounts).where(eq(linkedAccounts.id, account.id));
    await audit(request, "accountUnlinked", `${account.login} at ${account.site}`);
    return {};
  },
} satisfies Partial<Handlers>;
