import { hasRole } from "../../protocol/access.ts";
import { type AutomationSpec, isAsked } from "../../protocol/automations.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { defaultSettings } from "../../protocol/presets.ts";
import { bareUrl, isSameRepository } from "../../protocol/repositories.ts";
import { requireOpen } from "../auth/access.ts";
import { publishedBuild } from "../environments/store.ts";
import { hostOf, readForges, type Visit } from "../forges/store.ts";
import { findLinearConnection } from "../linear/store.ts";
import { changeSettings, unattendedSettings } from "../tasks/machine/settings.ts";
import type { AutomationRow } from "./tables.ts";

const invalid = (message: string, hint: string): SlipwayError => new SlipwayError("invalid_request", message, hint);

function refuseRival(rival: AutomationRow | undefined, place: string): void {
  if (rival)
    throw new SlipwayError(
      "name_taken",
      `The automation "${rival.spec.name}" already answers in ${place}.`,
      "Change that one, or delete it first.",
    );
}

/** What would fail every run is refused now. Gives the repository that an automation for a forge answers in. */
export async function requireRunnable(
  visit: Visit,
  spec: AutomationSpec,
  others: AutomationRow[],
): Promise<string | null> {
  const { env, caller, params } = visit;
  const { trigger, environment } = spec;
  requireOpen(caller, environment);
  if (!isAsked(trigger.kind) && !spec.prompt) throw invalid("prompt is empty.", "Say what Codex is to do.");
  if (isAsked(trigger.kind) && !hasRole(caller.role, "admin"))
    throw new SlipwayError("forbidden", "Only an admin may have Slipway answer in a forge or in Linear.", "Ask one.");
  const build = await publishedBuild(env, params.team, environment);
  changeSettings(defaultSettings, unattendedSettings(spec), build.models);

  if (trigger.kind === "linear") {
    if (!(await findLinearConnection(env, params.team)))
      throw new SlipwayError("wrong_state", "The team has no connection to Linear.", "Connect it first.");
    const rival = others.find(({ spec: { trigger: own } }) => own.kind === "linear" && own.team === trigger.team);
    refuseRival(rival, trigger.team ? `Linear's team ${trigger.team}` : "Linear");
  }
  if (trigger.kind !== "forge") return null;

  if (trigger.followUps > 0 && spec.delivers === "nothing")
    throw invalid("A follow-up has to push, and this automation delivers nothing.", "Let it deliver a branch or more.");
  const url = build.spec.repositories[0]?.url ?? "";
  if (!hostOf(await readForges(env, params.team), url))
    throw new SlipwayError(
      "wrong_state",
      `The first repository of ${environment} is on no forge that the team has connected.`,
      "Connect its forge first.",
    );
  const isSame = ({ repository }: AutomationRow): boolean => repository !== null && isSameRepository(repository, url);
  refuseRival(others.find(isSame), bareUrl(url));
  return url;
}
