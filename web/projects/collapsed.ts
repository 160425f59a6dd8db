import { savedStores } from "../sync/saved.ts";
import type { Collapsed } from "./rows.ts";

/** The sidebar's rows that are folded in this browser, for each team. */
export const collapsedIn = savedStores<Collapsed>("collapsed", {});

export function setOpen(team: string, key: string, open: boolean): void {
  collapsedIn(team).set({ ...collapsedIn(team).get(), [key]: open ? undefined : true });
}
