import type { WorkKind } from "../../protocol/fleet.ts";
import { isChatId } from "../../protocol/ids.ts";
import type { Pool } from "../../protocol/runners.ts";
import type { AutomationObject } from "../automations/object.ts";
import type { Bindings } from "../bindings.ts";
import type { BuildObject } from "../builds/object.ts";
import type { CasesObject } from "../cases/object.ts";
import type { ChatObject } from "../chats/object.ts";
import type { PoolObject } from "../fleet/object.ts";
import type { LedgerObject } from "../ledger/object.ts";
import type { MonitorObject } from "../monitor/object.ts";
import type { TaskObject } from "../tasks/object.ts";
import type { TeamObject } from "../teams/object.ts";

// Every object name and blob key starts with its team, so that an id from another team names nothing.

export function teamObject(env: Bindings, team: string): DurableObjectStub<TeamObject> {
  return env.TEAMS.getByName(team);
}

export function ledgerObject(env: Bindings, team: string): DurableObjectStub<LedgerObject> {
  return env.LEDGERS.getByName(team);
}

/** The one object that serves every team. No id has an underscore. */
const SHARED_POOL = "_shared";

export function poolObject(env: Bindings, team: string, pool: Pool): DurableObjectStub<PoolObject> {
  return env.POOLS.getByName(pool === "shared" ? SHARED_POOL : `${team}/default`);
}

export const poolOfName = (name: string): Pool => (name === SHARED_POOL ? "shared" : "team");

export function monitorObject(env: Bindings): DurableObjectStub<MonitorObject> {
  return env.MONITOR.getByName("deployment");
}

export function taskObject(env: Bindings, team: string, id: string): DurableObjectStub<TaskObject> {
  return env.TASKS.getByName(`${team}/${id}`);
}

export function chatObject(env: Bindings, team: string, id: string): DurableObjectStub<ChatObject> {
  return env.CHATS.getByName(`${team}/${id}`);
}

export function automationObject(env: Bindings, team: string, id: string): DurableObjectStub<AutomationObject> {
  return env.AUTOMATIONS.getByName(`${team}/${id}`);
}

export function casesObject(env: Bindings, team: string, environment: string): DurableObjectStub<CasesObject> {
  return env.CASES.getByName(`${team}/${environment}`);
}

/** The object behind a row of the task list. */
export function listedObject(
  env: Bindings,
  team: string,
  id: string,
): DurableObjectStub<TaskObject> | DurableObjectStub<ChatObject> {
  return isChatId(id) ? chatObject(env, team, id) : taskObject(env, team, id);
}

export function buildObject(env: Bindings, team: string, id: string): DurableObjectStub<BuildObject> {
  return env.BUILDS.getByName(`${team}/${id}`);
}

export function workObject(
  env: Bindings,
  team: string,
  work: { kind: WorkKind; id: string },
): DurableObjectStub<TaskObject> | DurableObjectStub<BuildObject> {
  return work.kind === "task" ? taskObject(env, team, work.id) : buildObject(env, team, work.id);
}

export function parseName(name: string): { team: string; id: string } {
  const [team = "", id = ""] = name.split("/");
  return { team, id };
}

export function blobKey(team: string, task: string, blob: string): string {
  return `${team}/tasks/${task}/${blob}`;
}

export function taskPartKey(team: string, task: string, part: string): string {
  return blobKey(team, task, `parts/${part}`);
}

export function snapshotPartKey(team: string, part: string): string {
  return `${team}/snapshots/${part}`;
}

/** `path` is a case's id, a slash and an attachment's id, or a beginning of that. */
export function caseBlobKey(team: string, environment: string, path: string): string {
  return `${team}/cases/${environment}/${path}`;
}

export function bundleKey(team: string, bundle: string): string {
  return `${team}/bundles/${bundle}`;
}

export function uploadKey(team: string, upload: string): string {
  return `${team}/uploads/${upload}`;
}
