import type { AutomationSpec } from "../../protocol/automations.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { BuildOrder } from "../../protocol/fleet.ts";
import { reviewPrompt } from "../../protocol/follow-ups.ts";
import { newId } from "../../protocol/ids.ts";
import type { Person } from "../../protocol/values.ts";
import { findMembership, mayWorkIn } from "../auth/standing.ts";
import { originOf } from "../builds/store.ts";
import { publishedBuild } from "../environments/store.ts";
import { limitsTurns } from "../ledger/terms.ts";
import { taskObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";
import { type TaskSeed, titleOf } from "../tasks/machine/create.ts";
import { unattendedSettings } from "../tasks/machine/settings.ts";
import { senderOf } from "../tasks/submit.ts";
import { readTeam } from "../teams/store.ts";
import type { Desk } from "./asks.ts";
import type { RunRow } from "./object-tables.ts";
import { promptOf } from "./prompts.ts";

// A run's first turn, in a new task or in one that exists. Either can be asked for twice.

export const mayPush = ({ delivers }: AutomationSpec, { ask }: RunRow): boolean =>
  delivers !== "nothing" && (ask?.mayPush ?? true);

/** In whose name a run works. Asked before each step, so that nothing more is done for somebody who has lost the right. */
export async function authorOf({ env, automation: { team, owner, spec } }: Desk, { ask }: RunRow): Promise<Person> {
  const mayWork = async ({ id }: Person): Promise<boolean> =>
    mayWorkIn(await findMembership(env, team, id), spec.environment);
  if (!(await mayWork(owner)))
    throw new SlipwayError(
      "forbidden",
      `The automation's owner, ${owner.name}, may no longer work in ${spec.environment}.`,
      "An admin who changes or resumes it becomes its owner.",
    );
  if (!ask || ask.asker.id === owner.id || (await mayWork(ask.asker))) return ask?.asker ?? owner;
  throw new SlipwayError("forbidden", "The member who asked for this may no longer work here.", "Have another ask.");
}

/** Nothing of the environment's runs beside a fork's code, and nothing lets that out. */
function withoutTrust(build: BuildOrder, base: string): BuildOrder {
  const spec = { ...build.spec, maintenance: "", services: [], allowedHosts: [] };
  return { ...build, untrusted: { base }, spec: { ...spec, taskNetwork: "off", buildNetwork: "off" } };
}

export async function createTask(desk: Desk, run: RunRow, id: string): Promise<void> {
  const { env, automation } = desk;
  const { team, spec } = automation;
  const [build, terms, author] = await Promise.all([
    publishedBuild(env, team, spec.environment),
    readTeam(env, team),
    authorOf(desk, run),
  ]);
  const [origin, head, prompt] = [originOf(build), run.ask?.head, promptOf(spec, run)];
  const review =
    run.cause === "review" && head ? ({ kind: "base", branch: head.base, focus: prompt } as const) : undefined;
  const options = { unattended: true, timeoutSeconds: spec.timeoutSeconds };
  const seed: TaskSeed = {
    ...origin,
    ...(head?.isFromFork && { build: withoutTrust(origin.build, head.base) }),
    id,
    title: run.ask ? titleOf(run.ask.title) : spec.name,
    automation: { id: automation.id, name: spec.name },
    watcher: run.ask ? automation.id : undefined,
    environment: spec.environment,
    location: { project: null, group: null, directory: "." },
    requestedBranch: head?.branch ?? spec.branch,
    pin: head?.pin,
    settings: unattendedSettings(spec),
    goal: undefined,
    // A shared task gets nobody's personal secrets or model connection.
    shared: true,
    isLimited: limitsTurns(terms),
    message: {
      id: newId(),
      prompt: review ? reviewPrompt(review) : prompt,
      attachments: [],
      review,
      options,
      author,
      at: Date.now(),
    },
  };
  unwrap(await taskObject(env, team, id).create(seed, { key: run.id, fingerprint: "" }));
}

/** Gives the number of the run's turn. */
export async function resumeTask(desk: Desk, run: RunRow, id: string): Promise<number> {
  const { env, automation } = desk;
  const { team, spec } = automation;
  const command = {
    type: "automate",
    ...(await senderOf(env, team, await authorOf(desk, run))),
    options: { unattended: true, timeoutSeconds: spec.timeoutSeconds },
    prompt: promptOf(spec, run),
    automation: automation.id,
    bounds: { environment: spec.environment, sandbox: spec.sandbox },
    willPush: mayPush(spec, run),
    ownTree: run.ownTree,
    onlyAt: run.ask?.onlyAt,
  } as const;
  return unwrap(await taskObject(env, team, id).command(command, { key: run.id, fingerprint: "" })).turn ?? 1;
}
