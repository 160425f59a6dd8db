import type { UseQueryResult } from "@tanstack/react-query";
import { type ConfigKey, dotted, merged, nested, valueAt } from "../../protocol/config-values.ts";
import type { EffectiveValue } from "../../protocol/inspection.ts";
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

export function useEffective({ team, inspected }: Viewpoint): Effective {
  const { environment = "" } = inspected;
  const enabled = useWorkRefusal() === undefined;
  const query = useRead("GET /teams/:team/inspection/configuration", { team, query: inspected }, { enabled });
  const defaults = useRead(
    "GET /teams/:team/environments/:environment/defaults",
    { team, environment },
    { enabled: environment !== "" && query.data !== undefined },
  );
  const values = query.data?.values ?? [];
  const { permissions, model, effort } = (query.data && defaults.data) ?? defaultSettings;
  // Each turn states these to Codex, which goes over what a repository says.
  const stated = new Map<string, unknown>([
    ["sandbox_mode", permissions.sandbox],
    ["approval_policy", permissions.approvalPolicy],
    ["approvals_reviewer", permissions.approvalsReviewer],
    ["model", model ?? undefined],
    ["model_reasoning_effort", effort ?? undefined],
  ]);

  function effectOf(key: ConfigKey): Effect {
    const name = dotted(key.path);
    const found = values.filter(({ path }) => startsWith(path, key.path));
    const layers = [...new Set(found.map(({ layer }) => layer))];
    const isFromScope = layers.some((layer) => layer !== "repository" && layer !== "codex");
    if (stated.has(name) && !isFromScope) return { value: stated.get(name), layers: ["slipway"] };
    if (found.length === 0) return { value: key.default, layers: ["codex"] };
    return { value: valueAt(merged(...found.map(({ path, value }) => nested(path, value))), key.path), layers };
  }
  return { query, effectOf };
}
