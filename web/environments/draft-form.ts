import type { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { t } from "../language/text.ts";
import { type PlacementForm, placementChange, placementFormOf } from "./placement-form.ts";

/** A draft as its form holds it: unfinished rows and blank lines are still there. */
export type DraftForm = PlacementForm & {
  url: string;
  setup: string;
  checks: string[];
  variables: { name: string; value: string }[];
  hosts: string;
  /** Empty for the default. */
  turnMinutes: string;
};

export const EMPTY_FORM: DraftForm = {
  url: "",
  setup: "",
  checks: [],
  variables: [],
  hosts: "",
  turnMinutes: "",
  ...placementFormOf({}),
};

export function formOf(spec: EnvironmentSpec): DraftForm {
  return {
    url: spec.repositories[0]?.url ?? "",
    setup: spec.setup,
    checks: spec.checks,
    variables: Object.entries(spec.variables).map(([name, value]) => ({ name, value })),
    hosts: spec.allowedHosts.join("\n"),
    turnMinutes:
      spec.turnSeconds === limits.defaultTurnSeconds ? "" : String(Number((spec.turnSeconds / 60).toFixed(2))),
    ...placementFormOf(spec),
  };
}

export function repositoriesOf(url: string): EnvironmentSpec["repositories"] {
  return [{ url: url.trim() }];
}

/** Only the given parts, so that saving leaves alone what somebody else changed meanwhile. */
export function changeOf(edits: Partial<DraftForm>, stored: DraftForm): Partial<EnvironmentSpec> {
  const { url, setup, checks, variables, hosts, turnMinutes } = edits;
  return {
    repositories: url === undefined ? undefined : repositoriesOf(url),
    setup,
    checks: checks?.filter((check) => check.trim() !== ""),
    variables: variables && variablesOf(variables),
    allowedHosts: hosts?.split(/[\s,]+/).filter(Boolean),
    turnSeconds: turnMinutes === undefined ? undefined : turnSecondsOf(turnMinutes),
    ...placementChange(edits, stored),
  };
}

function turnSecondsOf(minutes: string): number {
  if (minutes.trim() === "") return limits.defaultTurnSeconds;
  const seconds = Math.round(Number(minutes) * 60);
  if (seconds >= 1 && seconds <= limits.longestTurnSeconds) return seconds;
  const message = t("The turn time limit must be a number of minutes, above 0 and at most {most}.", {
    most: String(limits.longestTurnSeconds / 60),
  });
  throw new SlipwayError("invalid_request", message, t("Correct it, or leave it empty for the default."));
}

function variablesOf(rows: DraftForm["variables"]): Record<string, string> {
  const variables = new Map<string, string>();
  for (const row of rows) {
    const name = row.name.trim();
    if (name === "" && row.value === "") continue;
    if (name === "")
      throw new SlipwayError("invalid_request", t("A variable has no name."), t("Name it or remove it."));
    if (variables.has(name)) {
      throw new SlipwayError(
        "invalid_request",
        t("The variable {name} is set twice.", { name }),
        t("Remove one of the two."),
      );
    }
    variables.set(name, row.value);
  }
  return Object.fromEntries(variables);
}
