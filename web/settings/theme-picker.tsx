import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { Segments } from "../ui/segments.tsx";
import { appearance, THEMES } from "./theme.ts";

export function ThemePicker(): ReactNode {
  const options = THEMES.map(({ value, name, icon: Icon }): [typeof value, ReactNode] => [
    value,
    <span key={value} className="flex items-center gap-1.5">
      <Icon className="size-3.5" />
      {name}
    </span>,
  ]);
  const { theme } = useStore(appearance);
  return (
    <Segments
      label={t("Theme")}
      options={options}
      value={theme}
      onValue={(chosen) => appearance.set({ theme: chosen })}
    />
  );
}
