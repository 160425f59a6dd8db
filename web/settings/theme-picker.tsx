import { type LucideIcon, Monitor, Moon, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { useStore } from "../sync/store.ts";
import { appearance, type Theme } from "./theme.ts";

const CHOICES: { theme: Theme; name: string; icon: LucideIcon }[] = [
  { theme: "system", name: "System", icon: Monitor },
  { theme: "light", name: "Light", icon: Sun },
  { theme: "dark", name: "Dark", icon: Moon },
];

export function ThemePicker(): ReactNode {
  const chosen = useStore(appearance).theme;
  return (
    <fieldset aria-label="Theme" className="flex rounded-lg bg-selected p-0.5">
      {CHOICES.map(({ theme, name, icon: Icon }) => (
        <label
          key={theme}
          className="relative flex h-control items-center gap-1.5 rounded-md px-3 font-medium text-soft has-checked:bg-raised has-checked:text-ink has-checked:shadow-card"
        >
          <input
            type="radio"
            name="theme"
            checked={theme === chosen}
            onChange={() => appearance.set({ theme })}
            className="absolute inset-0 cursor-pointer appearance-none rounded-md"
          />
          <Icon className="size-3.5" />
          {name}
        </label>
      ))}
    </fieldset>
  );
}
