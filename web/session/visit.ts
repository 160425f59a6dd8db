import { savedStores } from "../sync/saved.ts";

/** Whose drafts this browser holds, and the team that they last had in front of them. It outlasts their session. */
export const lastVisit = savedStores<{ person?: string; team?: string }>("visit", {})("device");

/** Takes parameters out of the address, so that neither a reload nor a copied link repeats them. */
export function dropParameters(...names: string[]): void {
  const url = new URL(location.href);
  if (!names.some((name) => url.searchParams.has(name))) return;
  for (const name of names) url.searchParams.delete(name);
  history.replaceState(null, "", url);
}
