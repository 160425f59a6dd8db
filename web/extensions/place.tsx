import { Box } from "lucide-react";
import type { ReactNode } from "react";
import { useSearchParams } from "wouter";
import type { Place } from "../../protocol/configuration.ts";
import type { Capability } from "../../protocol/diagnostics.ts";
import type { Environment } from "../../protocol/environments.ts";
import type { ValueScope } from "../../protocol/vault.ts";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useIsAdmin, useWorkRefusal } from "../together/rights.ts";
import { Select } from "../ui/field.tsx";
import { Segments } from "../ui/segments.tsx";

export const SCOPE_NAMES: Record<ValueScope, string> = {
  team: t("Team"),
  environment: t("Environment"),
  personal: t("Personal @scope"),
};

/** What a page of configuration or extensions is about. Its address holds both choices. */
export type Viewpoint = {
  team: string;
  /** Where changes go. */
  place: Place;
  /** The one whose tasks are looked at, whatever the scope. */
  environment: Environment | undefined;
  /** For the routes under /inspection, which need a published one. */
  inspected: { environment: string | undefined };
  /** The choices are not known yet. */
  isPending: boolean;
  /** Why the reader cannot change what belongs to a scope. */
  refusalFor(scope: ValueScope): string | undefined;
};

export function useViewpoint(): Viewpoint {
  const team = useTeam();
  const [search] = useSearchParams();
  const [isAdmin, readOnly] = [useIsAdmin(), useWorkRefusal()];
  const list = useRead("GET /teams/:team/environments", { team });
  const all = list.data?.environments ?? [];
  const environment =
    all.find(({ name }) => name === search.get("environment")) ?? all.find(({ published }) => published) ?? all[0];
  const asked = search.get("scope") ?? (isAdmin || readOnly ? "team" : "personal");
  const shared: Place =
    asked === "environment" && environment ? { scope: asked, environment: environment.name } : { scope: "team" };
  return {
    team,
    place: asked === "personal" ? { scope: asked } : shared,
    environment,
    inspected: { environment: environment?.published ? environment.name : undefined },
    isPending: list.isPending,
    refusalFor: (scope) =>
      readOnly ?? (scope === "personal" || isAdmin ? undefined : t("Only an admin can change this.")),
  };
}

export function PlacePicker({ hasScope = true }: { hasScope?: boolean }): ReactNode {
  const { team, place, environment } = useViewpoint();
  const [, setSearch] = useSearchParams();
  const environments = useRead("GET /teams/:team/environments", { team }).data?.environments ?? [];
  const choose = (name: string, value: string): void =>
    setSearch((search) => ({ ...Object.fromEntries(search), [name]: value }), { replace: true });
  const scopes: ValueScope[] = environment ? ["team", "environment", "personal"] : ["team", "personal"];
  return (
    <div className="flex flex-wrap items-center gap-2">
      {hasScope && (
        <Segments
          label={t("Belongs to")}
          options={scopes.map((scope) => [scope, SCOPE_NAMES[scope]])}
          value={place.scope}
          onValue={(scope) => choose("scope", scope)}
        />
      )}
      {environment && (
        <Select
          aria-label={t("Environment")}
          icon={Box}
          value={environment.name}
          onChange={(event) => choose("environment", event.target.value)}
        >
          {environments.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      )}
    </div>
  );
}

/** Why the deployment or the account lacks something, if it does. */
export function useLack(name: Capability["name"]): string | undefined {
  const { team, inspected, isPending } = useViewpoint();
  const { data } = useRead("GET /teams/:team/diagnostics", { team, query: inspected }, { enabled: !isPending });
  return data?.capabilities.find((capability) => capability.name === name)?.reason ?? undefined;
}
