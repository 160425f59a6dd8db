import { and, eq } from "drizzle-orm";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Served } from "../../protocol/fleet.ts";
import { type Bindings, database } from "../bindings.ts";
import { buildOrder, newestBuilds } from "../builds/store.ts";
import { type BuildRow, builds } from "../builds/tables.ts";
import { chosenPool } from "../fleet/pools.ts";
import { findConnection, ofTeam } from "../models/connections.ts";

import { defaultModel } from "../tasks/machine/settings.ts";
import { named } from "./store.ts";
import { type EnvironmentRow, environments } from "./tables.ts";

/** Makes the newest build the one that new tasks use, and has a runner start a standby on it. */
export async function publishNewest(env: Bindings, environment: EnvironmentRow): Promise<void> {
  const { team, name } = environment;
  const [build] = await newestBuilds(env, environment, 1);
  if (!build)
    throw new SlipwayError("not_publishable", `The environment "${name}" has not been built.`, "Build it first.");
  if (build.problem) {
    throw new SlipwayError(
      "not_publishable",
      `Build ${build.number} of "${name}" failed: ${build.problem.message}`,
      "Mend the draft and build again.",
    );
  }
  if (build.status !== "succeeded" || !build.runner) {
    throw new SlipwayError(
      "not_publishable",
      `Build ${build.number} of "${name}" has not ended.`,
      "Publish it once it has succeeded.",
    );
  }

  const db = database(env);
  await db.batch([
    // The object's own copy to this row may still be on its way, and tasks read only the row.
    db
      .update(builds)
      .set(build)
      .where(and(eq(builds.team, team), eq(builds.id, build.id))),
    db.update(environments).set({ publishedBuild: build.id }).where(named(team, name)),
  ]);
  const [pool, served] = await Promise.all([chosenPool(env, team, build.spec), servedBuild(env, build)]);
  await pool.serve(served);
}

export async function servedBuild(env: Bindings, build: BuildRow): Promise<Served> {
  const connection = build.spec.scriptedModel ? undefined : await findConnection(env, ofTeam(build.team), "codex");
  return { build: buildOrder(build), model: defaultModel(build.models, connection?.model ?? null), usedAt: Date.now() };
}
