import { and, eq } from "drizzle-orm";
import { hasRole } from "../../protocol/access.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { newId } from "../../protocol/ids.ts";
import type { NewEntry } from "../../protocol/journal.ts";
import type { Person } from "../../protocol/values.ts";
import { findMembership } from "../auth/standing.ts";
import { type Bindings, database } from "../bindings.ts";
import { type NewBuild, newestBuild, originOf, startBuild } from "../builds/store.ts";
import { type BuildRow, builds } from "../builds/tables.ts";
import { idFor } from "../ids.ts";
import { limitsTurns } from "../ledger/terms.ts";
import { taskObject } from "../objects/names.ts";
import { taskExists } from "../tasks/lookup.ts";
import type { TaskState } from "../tasks/machine/state.ts";
import { readTeam } from "../teams/store.ts";
import { shelvesOf } from "../values/shelves.ts";
import { readShelves } from "../values/store.ts";
import { findEnvironment } from "./store.ts";
import { type EnvironmentRow, environments, isEnvironment } from "./tables.ts";

// Codex prepares an environment in an ordinary task, on a build without setup. Each proposal gets a clean build.

export async function newPreparation(
  env: Bindings,
  { team, id, name, draft }: EnvironmentRow,
  person: Person,
  wishes: string | undefined,
): Promise<Omit<NewBuild, "id" | "startedBy">> {
  if (draft.repositories.length === 0 && !wishes) {
    const message = `The environment "${name}" has no repository to read.`;
    throw new SlipwayError("invalid_request", message, "Add one, or say what it should have.");
  }
  const values = await readShelves(env, shelvesOf(team, id, person.id));
  const setupSecrets = [...new Set(values.flatMap((value) => (value.kind === "setup" ? value.name : [])))];
  const earlier = draft.setup.trim() && `Its setup script so far:\n\n\`\`\`sh\n${draft.setup.trim()}\n\`\`\``;
  const prompt = [`Prepare the environment ${name}.`, wishes, earlier].filter(Boolean).join("\n\n");
  const spec = { ...draft, setup: "", maintenance: "", checks: [], services: [] };
  return { source: "preparation", spec, task: newId(), preparation: { prompt, setupSecrets } };
}

/** Its build has succeeded. The task is private, since what it proposes runs with the setup secrets. */
export async function beginPreparation(env: Bindings, build: BuildRow): Promise<void> {
  const { team, task: id, startedBy: author, preparation } = build;
  const isOwn = isEnvironment(team, build.environment);
  const environment = await database(env).select().from(environments).where(isOwn).get();
  if (!id || !author || !preparation || !environment || (await taskExists(env, team, id))) return;
  const seed = {
    id,
    environment: environment.name,
    location: { project: null, group: null, directory: "." },
    ...originOf(build),
    requestedBranch: null,
    message: { id: newId(), prompt: preparation.prompt, attachments: [], references: [], author, at: Date.now() },
    settings: {},
    goal: undefined,
    isLimited: limitsTurns(await readTeam(env, team)),
  };
  await taskObject(env, team, id).create(seed, { key: "preparation", fingerprint: build.id });
}

/** Starts a clean build of what Codex proposed, unless one stands. Gives what the conversation should say of that. */
export async function proveProposal(
  env: Bindings,
  team: string,
  { task, proposal }: TaskState,
): Promise<NewEntry | undefined> {
  if (!proposal) return undefined;
  const entry = { id: `proposal-${proposal.turn}`, turn: proposal.turn };
  const owner = await findMembership(env, team, task.owner.id);
  if (task.shared || !owner || !hasRole(owner.role, "admin")) {
    const text =
      "The proposed setup is not built. It would run with the setup secrets, so this has to be an admin's private task.";
    return { ...entry, text, body: { kind: "notice", level: "warning" } };
  }
  const environment = await findEnvironment(env, team, task.environment);
  const spec = { ...environment.draft, ...proposal.draft };
  const id = await idFor([team, task.id], String(proposal.turn));
  const earlier = await newestBuild(env, environment, and(eq(builds.source, "proposal"), eq(builds.task, task.id)));
  const isSound = earlier && earlier.id !== id && !earlier.problem && earlier.checks !== "failed";
  if (isSound && JSON.stringify(earlier.spec) === JSON.stringify(spec)) return undefined;
  const { number } = await startBuild(env, environment, {
    id,
    spec,
    source: "proposal",
    startedBy: task.owner,
    task: task.id,
  });
  const text = `Codex has proposed a setup script and checks. Build ${number} tries them on a clean copy.`;
  return { ...entry, text, body: { kind: "notice", level: "info", build: id } };
}
