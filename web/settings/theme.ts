import { type LucideIcon, Monitor, Moon, Sun } from "lucide-react";
import { t } from "../language/text.ts";
import { savedStores } from "../sync/saved.ts";

export type Theme = "system" | "light" | "dark";

export const THEMES: { value: Theme; name: string; icon: LucideIcon }[] = [
  { value: "system", name: t("System"), icon: Monitor },
  { value: "light", name: t("Light"), icon: Sun },
  { value: "dark", name: t("Dark"), icon: Moon },
];

/** public/theme.js reads this too, before the first paint. */
export const appearance = savedStores<{ theme: Theme }>("appearance", { theme: "system" })("device");

export function applyTheme(): void {
  const apply = (): void => document.documentElement.setAttribute("data-theme", appearance.get().theme);
  appearance.subscribe(apply);
  apply();
}
