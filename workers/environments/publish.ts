import { and, eq, exists, inArray, isNull, type SQL } from "drizzle-orm";
import { dueTimes } from "../../protocol/cron.ts";
import type { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Served } from "../../protocol/fleet.ts";
import { BY_SLIPWAY, record } from "../audit/log.ts";
import { type Bindings, database } from "../bindings.ts";
import { buildOrder, CANDIDATES, isBuild, newestBuild, numberedBuild } from "../builds/store.ts";
import { type BuildRow, builds } from "../builds/tables.ts";
import { chosenPool } from "../fleet/pools.ts";
import { findConnection, ofTeam } from "../models/connections.ts";
import { teamObject } from "../objects/names.ts";
import { defaultModel } from "../tasks/machine/settings.ts";
import { draftAfter, draftTooLarge, findEnvironment, publishedBuild } from "./store.ts";
import { type EnvironmentRow, environments, isEnvironment } from "./tables.ts";

const refusal = (message: string, hint: string): SlipwayError => new SlipwayError("not_publishable", message, hint);

export function nextRebuildOf({ rebuildSchedule }: EnvironmentSpec): number | null {
  return (rebuildSchedule && dueTimes(rebuildSchedule, Date.now(), 1)[0]) || null;
}

const collected = (which: string): SlipwayError =>
  refusal(`${which} was not in use, so its snapshot has been collected.`, "Build again.");

/** The build with this number, or else the newest that is waiting for a person, if it can be published. */
export async function choosePublishable(
  env: Bindings,
  environment: EnvironmentRow,
  number: number | undefined,
): Promise<BuildRow> {
  const { name } = environment;
  const build = await (number
    ? numberedBuild(env, environment, number)
    : newestBuild(env, environment, inArray(builds.source, CANDIDATES)));
  if (!build) throw refusal(`The environment "${name}" has not been built.`, "Build it first.");
  const which = `Build ${build.number} of "${name}"`;
  if (build.problem) throw refusal(`${which} failed: ${build.problem.message}`, "Mend the draft and build again.");
  if (build.status !== "succeeded") throw refusal(`${which} has not ended.`, "Publish it once it has succeeded.");
  if (build.source === "preparation")
    throw refusal(`${which} has no setup; Codex works in it.`, "Publish the one that it proposes.");
  if (build.collectedAt !== null) throw collected(which);
  return build;
}

/** `condition` is one on the environment's row. A proposal's setup and checks become the draft's, unless it `keepsDraft`. */
export async function publishChosen(
  env: Bindings,
  environment: EnvironmentRow,
  build: BuildRow,
  { condition, keepsDraft }: { condition?: SQL; keepsDraft?: boolean } = {},
): Promise<void> {
  const replaces = build.publishedAt === null ? environment.publishedBuild : build.replaces;
  const { setup, checks } = build.spec;
  const isNewProposal = build.source === "proposal" && build.publishedAt === null;
  const adopted = isNewProposal && !keepsDraft ? draftAfter({ setup, checks }) : undefined;
  if (await publish(env, { ...build, replaces }, and(condition, adopted?.fits), adopted?.draft)) return;
  const which = `Build ${build.number} of "${environment.name}"`;
  if ((await numberedBuild(env, environment, build.number)).collectedAt !== null) throw collected(which);
  const { publishedBuild: now } = await findEnvironment(env, environment.team, environment.name);
  if (adopted && (!condition || now === environment.publishedBuild)) throw draftTooLarge();
  throw refusal(`${which} was not published, since another was meanwhile.`, "If it is still wanted, publish it again.");
}

/** Goes to the version that the published one took over from, so never to one that was itself rolled back. */
export async function rollBack(env: Bindings, environment: EnvironmentRow): Promise<void> {
  const { number, replaces } = await publishedBuild(env, environment.team, environment.name);
  const earlier =
    replaces && (await database(env).select().from(builds).where(isBuild(environment.team, replaces)).get());
  if (!earlier)
    throw refusal(
      `The environment "${environment.name}" has no version before ${number}.`,
      "Mend the draft and build again.",
    );
  await publishChosen(env, environment, await choosePublishable(env, environment, earlier.number));
}

/** A rebuild goes live unless a check failed, or a person has published something else meanwhile. */
export async function publishRebuild(env: Bindings, build: BuildRow): Promise<void> {
  if (build.checks === "failed" || !build.replaces) return;
  const published = await publish(env, build, eq(environments.publishedBuild, build.replaces));
  if (published)
    await record(env, build.team, BY_SLIPWAY, "environmentPublished", `${published.name}: build ${build.number}`);
}

/** Makes a build the one that new tasks use, and has a runner start a standby on it. Gives nothing if that was not to be. */
async function publish(
  env: Bindings,
  build: BuildRow,
  condition?: SQL,
  draft?: SQL,
): Promise<EnvironmentRow | undefined> {
  const { team, id, spec, collectedAt: _, ...copy } = build;
  const db = database(env);
  const isKept = and(isBuild(team, id), isNull(builds.collectedAt));
  const isOwn = isEnvironment(team, build.environment);
  const isPublished = exists(
    db
      .select()
      .from(environments)
      .where(and(isOwn, eq(environments.publishedBuild, id))),
  );
  const [[published]] = await db.batch([
    db
      .update(environments)
      .set({ publishedBuild: id, nextRebuildAt: nextRebuildOf(spec), draft })
      .where(and(isOwn, condition, exists(db.select().from(builds).where(isKept))))
      .returning(),
    // The object's own copy to this row may still be on its way, and tasks read only the row.
    db
      .update(builds)
      .set({ ...copy, publishedAt: Date.now() })
      .where(and(isKept, isPublished)),
  ]);
  if (!published) return undefined;
  const [pool, served] = await Promise.all([chosenPool(env, team, spec), servedBuild(env, build)]);
  await Promise.all([pool.serve(served), spec.rebuildSchedule && teamObject(env, team).scheduleChanged()]);
  return published;
}

export async function servedBuild(env: Bindings, build: BuildRow): Promise<Served> {
  const connection = build.spec.scriptedModel ? undefined : await findConnection(env, ofTeam(build.team), "codex");
  return { build: buildOrder(build), model: defaultModel(build.models, connection?.model ?? null), usedAt: Date.now() };
}
