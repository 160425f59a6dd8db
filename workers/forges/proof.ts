import { z } from "zod";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Bindings } from "../bindings.ts";
import { ForgeApi } from "./api.ts";
import { Account } from "./forge.ts";
import { gitHubApi, PAGE } from "./github.ts";
import { secretsOf } from "./installation-tokens.ts";
import type { GitHubAppRow } from "./tables.ts";

/** Either names an installation. Both come from the browser, so neither proves anything. */
export type Claim = { account: string | undefined; installation: number | undefined };

const Exchange = z.object({ access_token: z.string().optional(), error_description: z.string().optional() });
const Installations = z
  .object({
    installations: z.array(
      z.object({ id: z.number(), account: z.object({ login: z.string().optional() }).nullable() }),
    ),
  })
  .transform((page) => page.installations);
const Membership = z.object({ role: z.string(), state: z.string() });

/**
 * The installation that is claimed, if the person whom `code` signs in owns its account. That GitHub lists it for them
 * is not enough: it does so for anybody who can see one of its repositories.
 */
export async function provenInstallation(
  env: Bindings,
  app: GitHubAppRow,
  code: string,
  claim: Claim,
): Promise<{ account: string; installation: number }> {
  const body = { client_id: app.clientId, client_secret: (await secretsOf(env, app)).client_secret, code };
  const exchange = await new ForgeApi(app.url, {}).call("/login/oauth/access_token", Exchange, {
    method: "POST",
    body,
  });
  if (!exchange.access_token)
    throw new SlipwayError(
      "forge_refused",
      `GitHub did not sign you in. ${exchange.error_description ?? ""}`.trim(),
      "Begin again.",
    );

  const api = gitHubApi(app.url, exchange.access_token);
  const [{ login }, installations] = await Promise.all([
    api.call("/user", Account),
    api.list(`/user/installations?${PAGE}`, Installations),
  ]);
  const found = installations.find(({ id, account }) =>
    claim.account ? account?.login?.toLowerCase() === claim.account.toLowerCase() : id === claim.installation,
  );
  const account = found?.account?.login;
  const administers = async (organisation: string): Promise<boolean> => {
    const membership = await api.call(`/user/memberships/orgs/${organisation}`, Membership).catch((error) => {
      if (error.code !== "forge_refused") throw error;
    });
    return membership?.role === "admin" && membership.state === "active";
  };
  if (found && account && (account === login || (await administers(account))))
    return { account, installation: found.id };
  throw new SlipwayError(
    "forbidden",
    `${app.name} has no such installation on ${login}'s own account, or on an organisation that ${login} owns.`,
    "Have an owner of that account install the App, and connect it here.",
  );
}
