import { and, eq, inArray, isNull } from "drizzle-orm";
import { members } from "../auth/tables.ts";
import { deleteAutomation, readAutomations } from "../automations/store.ts";
import { type Bindings, database } from "../bindings.ts";
import { builds } from "../builds/tables.ts";
import { environments } from "../environments/tables.ts";
import { enrolmentTokens, runners } from "../fleet/tables.ts";
import { forges, gitHubApps } from "../forges/tables.ts";
import { imageSettings } from "../image-generation/tables.ts";
import { linearConnections } from "../linear/tables.ts";
import { invitations } from "../members/tables.ts";
import { modelConnections } from "../models/tables.ts";
import { buildObject, casesObject, ledgerObject, listedObject, poolObject } from "../objects/names.ts";
import { readDeployment } from "../operator/deployment.ts";
import { deleteUnder } from "../tasks/blobs.ts";
import { tasks } from "../tasks/tables.ts";
import { SHELVED } from "../values/clearing.ts";
import { webhooks } from "../webhooks/tables.ts";
import { teams } from "./tables.ts";

const AT_ONCE = 20;

/** After this nobody can reach the team, join it or spend its keys. */
export async function shutOut(env: Bindings, team: string): Promise<void> {
  const db = database(env);
  await db.batch([
    db.delete(members).where(eq(members.team, team)),
    db.delete(invitations).where(eq(invitations.team, team)),
    db.delete(modelConnections).where(eq(modelConnections.team, team)),
    db.delete(imageSettings).where(eq(imageSettings.team, team)),
    db.delete(forges).where(eq(forges.team, team)),
    db.delete(gitHubApps).where(eq(gitHubApps.team, team)),
    db.delete(linearConnections).where(eq(linearConnections.team, team)),
    ...SHELVED.map((table) => db.delete(table).where(eq(table.team, team))),
    db.delete(webhooks).where(eq(webhooks.team, team)),
    db.update(environments).set({ publishedBuild: null, nextRebuildAt: null }).where(eq(environments.team, team)),
  ]);
}

/** Takes the next step in deleting a team, and says whether that was the last. Any step may be taken twice. */
export async function dissolveSome(env: Bindings, team: string): Promise<boolean> {
  const db = database(env);
  await shutOut(env, team);
  await Promise.all((await readAutomations(env, team)).map((row) => deleteAutomation(env, row)));
  const someTasks = await db.select({ id: tasks.id }).from(tasks).where(eq(tasks.team, team)).limit(AT_ONCE);
  await Promise.all(someTasks.map(({ id }) => listedObject(env, team, id).remove()));
  if (someTasks.length > 0) return false;

  const isLeft = and(eq(builds.team, team), isNull(builds.erasedAt));
  const someBuilds = await db.select({ id: builds.id }).from(builds).where(isLeft).limit(AT_ONCE);
  const ids = someBuilds.map(({ id }) => id);
  if (ids.length > 0) {
    await Promise.all(ids.map((id) => buildObject(env, team, id).remove()));
    await db
      .update(builds)
      .set({ erasedAt: Date.now() })
      .where(and(isLeft, inArray(builds.id, ids)));
    return false;
  }

  const homes = await db.select({ id: environments.id }).from(environments).where(eq(environments.team, team));
  await Promise.all(homes.map(({ id }) => casesObject(env, team, id).forget()));
  await leaveRunners(env, team);
  await deleteUnder(env, `${team}/`);
  await ledgerObject(env, team).dissolve();
  await db.delete(teams).where(eq(teams.id, team));
  return true;
}

async function leaveRunners(env: Bindings, team: string): Promise<void> {
  const db = database(env);
  const host = (await readDeployment(env)).hostTeam ?? team;
  const built = (await db.select({ id: builds.id }).from(builds).where(eq(builds.team, team))).map(({ id }) => id);
  const pools = [poolObject(env, team, "team"), poolObject(env, host, "team"), poolObject(env, team, "shared")];
  await Promise.all(pools.map((pool) => pool.forget(team, built)));
  // What the operator made from this team for the shared pool serves the others.
  for (const table of [runners, enrolmentTokens])
    await db
      .update(table)
      .set({ team: host })
      .where(and(eq(table.team, team), eq(table.pool, "shared")));
  await db.delete(runners).where(eq(runners.team, team));
  await poolObject(env, team, "team").dissolve();
}
