import { and, eq, isNull, type SQL } from "drizzle-orm";
import { type Automation, hasSecret } from "../../protocol/automations.ts";
import { dueTimes } from "../../protocol/cron.ts";
import { type Bindings, database } from "../bindings.ts";
import { automationObject } from "../objects/names.ts";
import { type Outcome, unwrap } from "../objects/outcome.ts";
import { retrying } from "../objects/transient.ts";
import type { Signal } from "./asks.ts";
import { type AutomationRow, automations } from "./tables.ts";

const NEXT_RUNS = 3;

export const isAutomation = (team: string, id: string): SQL | undefined =>
  and(eq(automations.team, team), eq(automations.id, id));

export const readAutomations = (env: Bindings, team: string): Promise<AutomationRow[]> =>
  database(env).select().from(automations).where(eq(automations.team, team)).orderBy(automations.createdAt);

export const findAutomation = (env: Bindings, team: string, id: string): Promise<AutomationRow | undefined> =>
  database(env).select().from(automations).where(isAutomation(team, id)).get();

/** Its history goes first, so that whoever is told of a failure still finds the row to try again with. */
export async function deleteAutomation(env: Bindings, { team, id }: AutomationRow): Promise<void> {
  const forget = (): Promise<void> => retrying(() => automationObject(env, team, id).forget());
  await forget();
  await database(env).delete(automations).where(isAutomation(team, id));
  await forget();
}

/** Says whether it did, which it does not if a person has changed the automation since `row` was read. */
export async function pauseAutomation(env: Bindings, row: AutomationRow, pause: Automation["pause"]): Promise<boolean> {
  const isAsRead = and(
    isAutomation(row.team, row.id),
    eq(automations.changedAt, row.changedAt),
    isNull(automations.pause),
  );
  return (await database(env).update(automations).set({ pause }).where(isAsRead).returning()).length > 0;
}

export async function describeAutomation(env: Bindings, row: AutomationRow, origin: string): Promise<Automation> {
  const { id, team, spec, owner, pause, repository, createdAt } = row;
  const { trigger } = spec;
  const isScheduled = trigger.kind === "schedule" && !pause;
  return {
    ...spec,
    ...(await automationObject(env, team, id).standing(spec.runsPerDay)),
    id,
    owner,
    pause,
    nextRuns: isScheduled ? dueTimes(trigger.cron, Date.now(), NEXT_RUNS, trigger.timeZone) : [],
    url: hasSecret(trigger.kind)
      ? `${origin}/api/v1/${trigger.kind === "forge" ? "forge-" : ""}hooks/${team}/${id}`
      : null,
    repository,
    createdAt,
  };
}

/** Resolves once the signal is stored. */
export async function handOver(
  env: Bindings,
  { team, id }: AutomationRow,
  lane: string,
  signal: Signal,
): Promise<void> {
  unwrap(await retrying<Outcome<void>>(() => automationObject(env, team, id).receive(lane, signal)));
}
