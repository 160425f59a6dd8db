import { hasRole } from "../../protocol/access.ts";
import type { Pool } from "../../protocol/runners.ts";
import { t } from "../language/text.ts";
import { useSession } from "../sync/session.ts";

export const POOL_NAMES: Record<Pool, string> = { team: t("The team's runners"), shared: t("Shared runners") };

/** Why this person may not change a pool or its runners. */
export function usePoolRefusal(pool: Pool, isLent = false): string | undefined {
  const { account, team } = useSession();
  if (pool === "shared" && !account.operator) return t("Only the operator may change the shared runners.");
  if (isLent && !account.operator) return t("Only the operator may change a runner that is lent.");
  return hasRole(team.role, "admin") ? undefined : t("Only the team's owners and admins may change runners.");
}

/** Labels as a field holds them. A Chinese keyboard types its own commas. */
export function labelsIn(text: string): string[] {
  return text.split(/[\s,，、]+/).filter(Boolean);
}
