import { sql } from "drizzle-orm";
import { hasRole } from "../../protocol/access.ts";
import { type Problem, problemOf, SlipwayError } from "../../protocol/errors.ts";
import { BY_SLIPWAY, record } from "../audit/log.ts";
import { findMembership } from "../auth/standing.ts";
import { choosePublishable, publishChosen } from "../environments/publish.ts";
import { environments } from "../environments/tables.ts";
import { taskObject, teamObject } from "../objects/names.ts";
import { instruct } from "./case-tasks.ts";
import { proposedPartsOf } from "./holding.ts";
import type { Held, ResultRow } from "./object-tables.ts";
import type { Pursuit } from "./pursuit.ts";

// What becomes of a build that has waited for a run.

export const superseded: Problem = {
  code: "not_publishable",
  message: "Another build was chosen for publishing meanwhile.",
  hint: "If this one is still wanted, publish it again.",
};

async function publish(
  { env, environment, run }: Pursuit,
  { build: id, replaces, isRebuild, draft }: Held,
): Promise<void> {
  const { team, name } = environment;
  const { startedBy: person, conditions } = run;
  const member = await findMembership(env, team, person.id);
  if (!isRebuild && !(member && hasRole(member.role, "admin")))
    throw new SlipwayError("forbidden", `${person.name} may no longer publish.`, "An admin can publish it again.");
  const build = await choosePublishable(env, environment, conditions.build);
  // An earlier try may have got as far as the row.
  const condition = sql`(${environments.publishedBuild} is ${replaces} or ${environments.publishedBuild} is ${id})`;
  await publishChosen(env, environment, build, {
    condition,
    keepsDraft: draft !== (await proposedPartsOf(environment)),
  });
  const actor = isRebuild ? BY_SLIPWAY : { person, address: null };
  await record(env, team, actor, "environmentPublished", `${name}: build ${build.number}, after run ${run.number}`);
  await teamObject(env, team).environmentsChanged(true);
}

/** One task of the whole run comes back from the archive, into the inbox of whoever it ran for. */
async function withhold({ env, environment, run }: Pursuit, unmet: ResultRow[]): Promise<Problem> {
  const { team, name } = environment;
  const which = unmet.length === 1 ? `the case "${unmet[0]?.name}"` : `${unmet.length} cases`;
  const message = `Build ${run.conditions.build} of "${name}" was not published, since ${which} did not pass.`;
  const task = unmet.find((result) => result.task)?.task;
  if (task && (await instruct(env, team, task, { type: "change", archived: false })))
    await taskObject(env, team, task).warn(run.startedBy, message);
  return { code: "not_publishable", message, hint: "Mend it and publish again, or publish it with an override." };
}

/** Publishes the build unless a case is `unmet`. Gives why it was not published. */
export async function release(pursuit: Pursuit, held: Held, unmet: ResultRow[]): Promise<Problem | null> {
  if (unmet.length > 0) return withhold(pursuit, unmet);
  try {
    await publish(pursuit, held);
    return null;
  } catch (error) {
    if (error instanceof SlipwayError) return problemOf(error);
    throw error;
  }
}
