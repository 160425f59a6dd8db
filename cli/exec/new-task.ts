import { text as readText } from "node:stream/consumers";
import type { SlipwayError } from "../../protocol/errors.ts";
import { defaultSettings } from "../../protocol/presets.ts";
import type { SettingsChange } from "../../protocol/settings.ts";
import type { NewTask } from "../../protocol/tasks.ts";
import { upload } from "../attachments.ts";
import { type Connection, connect } from "../connection.ts";
import { wrongUsage } from "../flags.ts";
import { findPlaces, type Places, readOutline } from "../outline.ts";
import { findPeople } from "../people.ts";
import { findReferences } from "../references.ts";
import { namesSomePolicies, type SettingsFlags, settingsChange } from "../settings-flags.ts";
import { attemptsOf, reportAttempts } from "./attempts.ts";
import { readCodexFlags } from "./codex-flags.ts";
import type { ExecFlags } from "./flags.ts";
import { interruption, stopOn } from "./interrupt.ts";
import { detach, seeThrough } from "./outcome.ts";
import { withPrompt } from "./prompt.ts";
import { type TargetFlags, targetOf } from "./review-target.ts";
import { turnOptions } from "./run-flags.ts";

/** Several are attempts at one prompt. */
type Created = { edge: Connection; tasks: string[] };

function noEnvironment(): SlipwayError {
  return wrongUsage(
    "No environment is named.",
    "Give --env NAME, or set SLIPWAY_ENV. `slipway env list` shows the names.",
  );
}

/** Where a new task goes. `--env` comes before the project's environment, and that before SLIPWAY_ENV. */
async function findHome(edge: Connection, flags: ExecFlags): Promise<Places & { environment: string }> {
  const outline = flags.project || flags.group ? await readOutline(edge) : { projects: [], groups: [] };
  const places = findPlaces(outline, flags);
  const ofProject = outline.projects.find(({ id }) => id === places.project)?.environment;
  const environment = flags.isEnvNamed ? flags.env : (ofProject ?? flags.env);
  if (!environment) throw noEnvironment();
  return { ...places, environment };
}

function refuseContradictions(flags: ExecFlags): void {
  if (flags.budget && !flags.goal)
    throw wrongUsage("--budget limits a goal, and none is given.", "Add --goal OBJECTIVE.");
  if (flags.mention && !flags.shared)
    throw wrongUsage("Nobody else can see a private task.", "Add --shared to --mention.");
  if (flags.goal && flags.outputSchema)
    throw wrongUsage(
      "--output-schema is for one answer, and a goal gives many.",
      "Ask for it with `exec resume` afterwards.",
    );
  if (attemptsOf(flags) && (flags.outputLastMessage || flags.requireChecks))
    throw wrongUsage("-o and --require-checks are for one task, not for attempts.", "Read the comparison with --json.");
}

/** The configured defaults complete the policies, or a flag for approvals would widen a configured sandbox. */
async function settingsOf(
  edge: Connection,
  { environment, shared }: { environment: string; shared: boolean | undefined },
  flags: SettingsFlags,
): Promise<SettingsChange | undefined> {
  const at = { team: edge.team, environment, query: { shared: shared?.toString() } };
  const { permissions } = namesSomePolicies(flags)
    ? await edge.call("GET /teams/:team/environments/:environment/defaults", at)
    : defaultSettings;
  return settingsChange(flags, permissions);
}

async function create(opening: Pick<NewTask, "prompt" | "review">, flags: ExecFlags): Promise<Created> {
  const { branch, directory, goal: objective, budget, shared } = flags;
  const { settings, config } = readCodexFlags(flags);
  if (!flags.env && !flags.project) throw noEnvironment();
  const edge = await connect();
  const { environment, project, group } = await findHome(edge, flags);
  const body = {
    ...opening,
    environment,
    project: project ?? undefined,
    group: group ?? undefined,
    directory,
    references: await findReferences(edge, flags, { environment }),
    branch,
    commit: flags.fromCommit,
    shared,
    mentions: await findPeople(edge, flags.mention),
    attachments: await upload(edge, flags),
    settings: await settingsOf(edge, { environment, shared }, settings),
    options: turnOptions(flags, config),
    goal: objective ? { objective, tokenBudget: budget } : undefined,
    ownChecks: flags.check,
    checkRetries: flags.checkRetries,
    attempts: attemptsOf(flags),
  };
  const interrupted = interruption(flags.experimentalJson);
  const { id, attempts } = await edge.call("POST /teams/:team/tasks", { team: edge.team, body });
  const tasks = [...new Set([id, ...attempts])];
  for (const task of tasks) stopOn(interrupted, edge, task);
  return { edge, tasks };
}

async function follow({ edge, tasks }: Created, flags: ExecFlags): Promise<void> {
  if (flags.detach) for (const task of tasks) detach({ edge, task }, flags);
  else if (tasks.length > 1) await reportAttempts(edge, tasks, flags.json);
  else for (const task of tasks) await seeThrough({ edge, task, turn: 1 }, flags);
}

export async function start(argument: string | undefined, flags: ExecFlags): Promise<void> {
  refuseContradictions(flags);
  await follow(await withPrompt(argument, (prompt) => create({ prompt }, flags), { addsInput: true }), flags);
}

export async function review(argument: string | undefined, flags: ExecFlags & TargetFlags): Promise<void> {
  refuseContradictions(flags);
  if (flags.outputSchema)
    throw wrongUsage("A review takes no --output-schema.", "`task review --json` gives findings as data.");
  const target = targetOf(argument === "-" ? await readText(process.stdin) : argument, flags);
  if (!target) throw wrongUsage("Nothing to review is named.", "Give --base, --commit or instructions.");
  if (target.kind === "uncommitted")
    throw wrongUsage(
      "--uncommitted finds nothing in a new task, which has only what is pushed.",
      "Push a branch and give --branch and --base, or use: slipway task review TASK --uncommitted",
    );
  await follow(await create({ review: target }, flags), flags);
}
