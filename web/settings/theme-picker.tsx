import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { appearance, THEMES } from "./theme.ts";

export function ThemePicker(): ReactNode {
  const chosen = useStore(appearance).theme;
  return (
    <fieldset aria-label={t("Theme")} className="flex rounded-lg bg-selected p-0.5">
      {THEMES.map(({ value: theme, name, icon: Icon }) => (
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
