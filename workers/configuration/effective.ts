import { valueAt } from "../../protocol/config-values.ts";
import type { EffectiveValue } from "../../protocol/inspection.ts";
import { permissionKeys } from "../../protocol/permission-keys.ts";
import type { ModelChoice } from "../../protocol/settings.ts";
import { readToml } from "../../protocol/toml.ts";
import { settingsOf } from "./defaults.ts";
import { configOf } from "./store.ts";
import type { ConfigurationRow } from "./tables.ts";

/** What Codex has reported, with what it cannot know: which scope a value is from, and what each turn will state. */
export function effectiveValues(
  reported: EffectiveValue[],
  rows: ConfigurationRow[],
  models: ModelChoice[] | undefined,
): EffectiveValue[] {
  const layers = rows.map(({ scope, toml }) => ({ scope, config: readToml(toml) }));
  const layerOf = (path: string[]): EffectiveValue["layer"] =>
    layers.findLast(({ config }) => valueAt(config, path) !== undefined)?.scope ?? "slipway";
  const config = configOf(rows);
  const { permissions, model, effort } = settingsOf(config, models ?? []);
  // These go over what a repository says.
  const stated = {
    ...permissionKeys(permissions),
    model: models ? model : config.model,
    model_reasoning_effort: models ? effort : config.model_reasoning_effort,
  };
  return [
    ...reported
      .filter(({ path }) => !Object.hasOwn(stated, path.join(".")))
      .map((each) => (each.layer === "team" ? { ...each, layer: layerOf(each.path) } : each)),
    ...Object.entries(stated).flatMap(([key, value]) => (value ? { path: [key], value, layer: layerOf([key]) } : [])),
  ];
}
