import type { Role } from "../../protocol/access.ts";
import { t } from "../language/text.ts";

export const ROLE_NAMES: Record<Role, string> = {
  owner: t("Owner @role"),
  admin: t("Admin @role"),
  member: t("Member @role"),
  viewer: t("Viewer @role"),
};

/** Where the code of a one-time link signs in, and then comes back to the page that is open. */
export function signInHere(code: string): string {
  return `/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}#${code}`;
}

/** An address that opens in this team. It is for a page load, which keeps nothing of another team in memory. */
export function inTeam(team: string, href = "/"): string {
  const url = new URL(href, location.href);
  url.searchParams.set("team", team);
  return url.href;
}
