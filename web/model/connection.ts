import { hasRole } from "../../protocol/access.ts";
import type { Input } from "../../protocol/client.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { ModelConnection, Slot } from "../../protocol/models.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { refresh } from "../sync/queries.ts";
import { useSession } from "../sync/session.ts";

/** Where a connection is kept. */
export type Place = { personal: boolean; slot: Slot };

/** The team's connections and one's own have the same routes, under two paths. */
export function pathOf(personal: boolean): "/teams/:team/personal-connections" | "/teams/:team/connections" {
  return personal ? "/teams/:team/personal-connections" : "/teams/:team/connections";
}

export function useMayChange(personal: boolean): boolean {
  return hasRole(useSession().team.role, personal ? "member" : "admin");
}

export function refreshConnections(): Promise<void> {
  return refresh("GET /teams/:team/connections");
}

type Described = Pick<ModelConnection, "baseUrl" | "model"> & { account?: string | null };

export function describeConnection({ baseUrl, model, account }: Described): string {
  if (account) return t("ChatGPT, as {account}", { account });
  return t("{model} at {url}", { model: model ?? t("Codex's default model"), url: baseUrl });
}

type Trial = Input<"POST /teams/:team/connections/test">["body"];

/** Tries the given connection, or else the saved one in a slot, and throws what is wrong with it. */
export async function testConnection(team: string, personal: boolean, body: Trial): Promise<void> {
  const { problem } = await client.call(`POST ${pathOf(personal)}/test`, { team, body });
  if (problem) throw SlipwayError.from(problem);
}
