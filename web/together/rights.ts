import { hasRole } from "../../protocol/access.ts";
import { t } from "../language/text.ts";
import { useSession } from "../sync/session.ts";

/** Why the reader cannot start, steer or change anything, if they are a viewer. */
export function useWorkRefusal(): string | undefined {
  return hasRole(useSession().team.role, "member") ? undefined : t("As a viewer, you can only read.");
}

export function useIsAdmin(): boolean {
  return hasRole(useSession().team.role, "admin");
}
