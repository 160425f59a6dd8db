import { Check, Cpu, Gauge, type LucideIcon, Shield } from "lucide-react";
import { presetNames, presetOf, presets } from "../../../protocol/presets.ts";
import type { TaskSettings } from "../../../protocol/settings.ts";
import { t } from "../../language/text.ts";
import { effortLabel, effortsOf, type SettingsControl } from "../settings.ts";
import type { Offer } from "./suggestion.ts";

export type Setting = "model" | "effort" | "permissions";

type Choice = { id: string; label: string; detail?: string; change: Partial<TaskSettings> };

type Choices = { icon: LucideIcon; current: string | null | undefined; all: Choice[] };

const SETTINGS: Record<Setting, (control: SettingsControl) => Choices> = {
  model: ({ settings, models }) => ({
    icon: Cpu,
    current: settings.model ?? "default",
    all: [
      { id: "default", label: t("Default model"), change: { model: null } },
      ...models.map(({ id, name }) => ({ id, label: name, change: { model: id } })),
    ],
  }),
  effort: ({ settings, models }) => ({
    icon: Gauge,
    current: settings.effort ?? "default",
    all: [
      { id: "default", label: t("Default effort"), change: { effort: null } },
      ...effortsOf(settings.model, models).map((effort) => ({
        id: effort,
        label: effortLabel(effort),
        change: { effort },
      })),
    ],
  }),
  permissions: ({ settings }) => ({
    icon: Shield,
    current: presetOf(settings.permissions),
    all: presetNames.map((id) => {
      const { label, description, permissions } = presets[id];
      return { id, label: t(label), detail: t(description), change: { permissions } };
    }),
  }),
};

/** The values of a setting. One that is named exactly comes first. */
export function settingChoices(setting: Setting, typed: string, control: SettingsControl | undefined): Offer {
  if (!control) return { suggestions: [], note: t("Slipway is out of reach.") };
  const { icon, current, all } = SETTINGS[setting](control);
  const query = typed.trim().toLowerCase();
  const suggestions = all
    .filter(({ id, label }) => `${id} ${label}`.toLowerCase().includes(query))
    .sort((one, other) => Number(other.id === query) - Number(one.id === query))
    .map(({ id, label, detail, change }) => ({
      id,
      icon: id === current ? Check : icon,
      label: id === current ? t("{choice} (current)", { choice: label }) : label,
      detail,
      outcome: { type: "run", run: () => control.onChange(change) } as const,
    }));
  return { suggestions, note: t("No choice matches.") };
}
