import { savedStores } from "../sync/saved.ts";

export type Theme = "system" | "light" | "dark";

export const appearance = savedStores<{ theme: Theme }>("appearance", { theme: "system" })("device");

export function applyTheme(): void {
  const apply = (): void => document.documentElement.setAttribute("data-theme", appearance.get().theme);
  appearance.subscribe(apply);
  apply();
}
