import type { ReactNode } from "react";
import { presetOf, presets } from "../../protocol/presets.ts";
import type { ModelChoice, TaskSettings } from "../../protocol/settings.ts";
import { t } from "../language/text.ts";

/** A task's settings, and the ways to change them. */
export type SettingsControl = {
  settings: TaskSettings;
  models: ModelChoice[];
  onChange(change: Partial<TaskSettings>): void;
  onGoal(): void;
  /** What came of a change. The caller shows it too; a dialog would hide it there. */
  outcome?: ReactNode;
};

const EFFORTS = new Map([
  ["none", t("None @effort")],
  ["minimal", t("Minimal")],
  ["low", t("Low")],
  ["medium", t("Medium")],
  ["high", t("High")],
  ["xhigh", t("Extra high")],
  ["max", t("Max")],
  ["ultra", t("Ultra")],
  ["persistent", t("Persistent")],
]);

export function permissionsLabel({ permissions }: TaskSettings): string {
  const preset = presetOf(permissions);
  return t(preset ? presets[preset].label : "Custom");
}

export function effortLabel(effort: string): string {
  return EFFORTS.get(effort) ?? effort.charAt(0).toUpperCase() + effort.slice(1);
}

/** Without a model, the connection decides which one runs, so every listed effort is offered. */
export function effortsOf(model: string | null, models: ModelChoice[]): string[] {
  return models.find(({ id }) => id === model)?.efforts ?? [...new Set(models.flatMap(({ efforts }) => efforts))];
}

/** A saved draft may name a model or an effort that this environment's Codex does not list. */
export function amongListed(settings: TaskSettings, models: ModelChoice[]): TaskSettings {
  const model = models.find(({ id }) => id === settings.model)?.id ?? null;
  const effort = effortsOf(model, models).find((listed) => listed === settings.effort) ?? null;
  return { ...settings, model, effort };
}

export const isFullAccess = ({ permissions }: Partial<TaskSettings>): boolean =>
  permissions?.sandbox === "danger-full-access";

/** What a running turn keeps of its own settings, in words. Empty when the next turn's are the same. */
export function stillInForce(now: TaskSettings, next: TaskSettings): string[] {
  const permissionsDiffer = (["sandbox", "approvalPolicy", "approvalsReviewer"] as const).some(
    (policy) => now.permissions[policy] !== next.permissions[policy],
  );
  return [
    permissionsDiffer && permissionsLabel(now),
    now.model !== next.model && (now.model ?? t("the default model")),
    now.effort !== next.effort &&
      (now.effort ? t("{level} effort", { level: effortLabel(now.effort).toLowerCase() }) : t("the default effort")),
    now.plan !== next.plan && (now.plan ? t("plan mode on") : t("plan mode off")),
  ].filter((part) => part !== false);
}
