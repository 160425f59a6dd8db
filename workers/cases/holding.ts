import type { Person } from "../../protocol/values.ts";
import { findMembership, mayWorkIn } from "../auth/standing.ts";
import { type Bindings, database } from "../bindings.ts";
import type { BuildRow } from "../builds/tables.ts";
import { publishRebuild } from "../environments/publish.ts";
import { publishedNumber } from "../environments/store.ts";
import { type EnvironmentRow, environments, isEnvironment } from "../environments/tables.ts";
import { digest } from "../ids.ts";
import { listMembers } from "../members/routes.ts";
import { casesObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";
import type { NewRun } from "./history.ts";
import { rosterOf } from "./store.ts";

// Which builds wait for the cases before they are published.

/** What publishing a build would wait for. Nothing for the published version or an earlier one, which is a rollback. */
export async function casesDue(env: Bindings, environment: EnvironmentRow, build: BuildRow): Promise<NewRun["cases"]> {
  if (!environment.casesRunAs) return [];
  const published = (await publishedNumber(env, environment.team, environment.name)) ?? 0;
  return build.publishedAt !== null && build.number <= published ? [] : rosterOf(env, environment);
}

export const proposedPartsOf = ({ draft }: EnvironmentRow): Promise<string> =>
  digest(JSON.stringify([draft.setup, draft.checks]));

/** Somebody who may still work there, so that scheduled rebuilds outlast the admin who had them wait. */
async function runnerOf(env: Bindings, { team, name }: EnvironmentRow, wanted: Person): Promise<Person> {
  if (mayWorkIn(await findMembership(env, team, wanted.id), name)) return wanted;
  const owner = (await listMembers(env, team)).find(({ role }) => role === "owner");
  return owner ? { id: owner.id, name: owner.name } : wanted;
}

/** Starts the run that the build waits for, and gives its number. */
export async function hold(
  env: Bindings,
  environment: EnvironmentRow,
  build: BuildRow,
  { isRebuild, ...run }: Pick<NewRun, "key" | "cases" | "startedBy"> & { isRebuild: boolean },
): Promise<number> {
  const { team, id, publishedBuild: replaces } = environment;
  const conditions = { build: build.number, model: null, effort: null, skills: null };
  const held = { build: build.id, replaces, isRebuild, draft: await proposedPartsOf(environment) };
  return unwrap(await casesObject(env, team, id).start({ ...run, conditions, held })).number;
}

/** A rebuild has succeeded. */
export async function publishOrHoldRebuild(env: Bindings, build: BuildRow): Promise<void> {
  const isOwn = isEnvironment(build.team, build.environment);
  const environment = await database(env).select().from(environments).where(isOwn).get();
  if (!environment || build.checks === "failed" || environment.publishedBuild !== build.replaces) return;
  const cases = await casesDue(env, environment, build);
  const startedBy = build.startedBy ?? environment.casesRunAs;
  if (cases.length === 0 || !startedBy) return publishRebuild(env, build);
  await hold(env, environment, build, {
    key: build.id,
    cases,
    startedBy: await runnerOf(env, environment, startedBy),
    isRebuild: true,
  });
}
