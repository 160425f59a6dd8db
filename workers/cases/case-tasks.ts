import { SlipwayError } from "../../protocol/errors.ts";
import { newId } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import { SLIPWAY } from "../../protocol/values.ts";
import { findMembership, mayWorkIn } from "../auth/standing.ts";
import type { Bindings } from "../bindings.ts";
import { numberedBuild, originOf } from "../builds/store.ts";
import type { BuildRow } from "../builds/tables.ts";
import type { EnvironmentRow } from "../environments/tables.ts";
import { limitsTurns } from "../ledger/terms.ts";
import { blobKey, taskObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";
import { deleteBlobs } from "../tasks/blobs.ts";
import type { TaskSeed } from "../tasks/machine/create.ts";
import { unattendedSettings } from "../tasks/machine/settings.ts";
import { senderOf, type Unsigned } from "../tasks/submit.ts";
import { readTeam } from "../teams/store.ts";
import type { RunRow } from "./object-tables.ts";
import { attachmentsOf, copyAttachments } from "./saving.ts";
import type { CaseRow } from "./tables.ts";

// The task that a case becomes in a run: making it, and steering it.

export function requireRunnable({ number, status, source, collectedAt }: BuildRow): void {
  const refusal = (why: string, hint: string): SlipwayError =>
    new SlipwayError("wrong_state", `Build ${number} ${why}.`, hint);
  if (status !== "succeeded") throw refusal("has not succeeded", "Name one that has.");
  if (source === "preparation") throw refusal("has no setup; Codex works in it", "Name the one that it proposes.");
  if (collectedAt !== null) throw refusal("was not in use, so its snapshot has been collected", "Build again.");
}

/** It can be called twice for one `id`. */
export async function createTask(
  env: Bindings,
  environment: EnvironmentRow,
  { number, conditions, startedBy: author }: RunRow,
  saved: CaseRow,
  id: string,
): Promise<void> {
  const { team, name } = environment;
  const [build, terms, member] = await Promise.all([
    numberedBuild(env, environment, conditions.build),
    readTeam(env, team),
    findMembership(env, team, author.id),
  ]);
  if (!mayWorkIn(member, name))
    throw new SlipwayError(
      "forbidden",
      `The run is under the name of ${author.name}, who may no longer work in ${name}.`,
      "Run the cases again.",
    );
  requireRunnable(build);
  const { prompt, attachments, references } = saved;
  const options = {
    unattended: true,
    timeoutSeconds: Math.min(build.spec.turnSeconds + limits.caseSpareSeconds, limits.timeoutSeconds),
    skills: conditions.skills ?? undefined,
  };
  const seed: TaskSeed = {
    ...originOf(build),
    id,
    title: saved.name,
    caseRun: number,
    environment: name,
    location: { project: null, group: null, directory: saved.directory },
    requestedBranch: saved.branch,
    pin: saved.commit ? { commit: saved.commit } : undefined,
    ownChecks: saved.checks,
    settings: unattendedSettings(conditions),
    goal: undefined,
    shared: true,
    isLimited: limitsTurns(terms),
    message: { id: newId(), prompt, attachments, references, options, author, at: Date.now() },
  };
  try {
    await copyAttachments(env, attachments, attachmentsOf(saved), blobKey(team, id, ""));
    unwrap(await taskObject(env, team, id).create(seed, { key: "case", fingerprint: "" }));
  } catch (error) {
    // A task that was never created will never be deleted.
    if (error instanceof SlipwayError) await deleteBlobs(env, team, id);
    throw error;
  }
}

/** Says whether the task obeyed. One that a person has made private or has set to work again may not. */
export async function instruct(env: Bindings, team: string, task: string, command: Unsigned): Promise<boolean> {
  const sender = await senderOf(env, team, SLIPWAY);
  return (await taskObject(env, team, task).command({ ...command, ...sender }, undefined)).ok;
}
