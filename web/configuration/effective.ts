import type { UseQueryResult } from "@tanstack/react-query";
import { type ConfigKey, merged, nested, valueAt } from "../../protocol/config-values.ts";
import type { EffectiveValue } from "../../protocol/inspection.ts";
import { permissionKeys } from "../../protocol/permission-keys.ts";
import { defaultSettings } from "../../protocol/presets.ts";
import type { Viewpoint } from "../extensions/place.tsx";
import { useRead } from "../sync/queries.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { startsWith } from "./keys.ts";

export type Layer = EffectiveValue["layer"];

/** A table can have values from several layers. */
export type Effect = { value: unknown; layers: Layer[] };

export type Effective = {
  query: UseQueryResult<{ values: EffectiveValue[] }>;
  /** Until Codex has reported, a key's effect is only its default. */
  effectOf(key: ConfigKey): Effect;
};

const SLIPWAY_DEFAULTS = Object.entries(permissionKeys(defaultSettings.permissions)).map(
  ([key, value]): EffectiveValue => ({ path: [key], value, layer: "slipway" }),
);

export function useEffective({ team, inspected }: Viewpoint): Effective {
  const enabled = useWorkRefusal() === undefined;
  const query = useRead("GET /teams/:team/inspection/configuration", { team, query: inspected }, { enabled });
  const values = query.data?.values ?? SLIPWAY_DEFAULTS;

  function effectOf(key: ConfigKey): Effect {
    const found = values.filter(({ path }) => startsWith(path, key.path));
    const layers = [...new Set(found.map(({ layer }) => layer))];
    if (found.length === 0) return { value: key.default, layers: ["codex"] };
    return { value: valueAt(merged(...found.map(({ path, value }) => nested(path, value))), key.path), layers };
  }
  return { query, effectOf };
}
