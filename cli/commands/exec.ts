import { type Command, Option } from "commander";
import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { defaultSettings } from "../../protocol/presets.ts";
import { type AttachmentFlags, upload, withAttachmentFlags } from "../attachments.ts";
import { type Connection, connect } from "../connection.ts";
import { settingsRows } from "../descriptions/settings.ts";
import { type AttemptFlags, attemptsOf, reportAttempts } from "../exec/attempts.ts";
import { interruption, stopOn } from "../exec/interrupt.ts";
import { PROMPT_ARGUMENT, withPrompt } from "../exec/prompt.ts";
import { turnOfQueued } from "../exec/queued.ts";
import { JSON_LINES_FLAG, report } from "../exec/report.ts";
import { notEmpty, repeatable, taskCommand, wholeNumber, wrongUsage } from "../flags.ts";
import { findPlaces, type Places, readOutline } from "../outline.ts";
import { findPeople, MENTION_FLAG } from "../people.ts";
import { findReferences, type ReferenceFlags, withReferenceFlags } from "../references.ts";
import { type SettingsFlags, settingsChange, withSettingsFlags } from "../settings-flags.ts";
import { indented, progress, table } from "../terminal.ts";
import { type CheckFlags, withCheckFlags } from "./task-judging.ts";

type Flags = SettingsFlags &
  CheckFlags &
  AttemptFlags &
  AttachmentFlags &
  ReferenceFlags & {
    env?: string;
    project?: string;
    group?: string;
    directory?: string;
    branch?: string;
    goal?: string;
    budget?: number;
    shared?: boolean;
    mention?: string[];
    steer?: boolean;
    json?: boolean;
  };

/** Where a new task goes. `--env` comes before the project's environment, and that before SLIPWAY_ENV. */
async function findHome(edge: Connection, flags: Flags, command: Command): Promise<Places & { environment: string }> {
  const outline = flags.project || flags.group ? await readOutline(edge) : { projects: [], groups: [] };
  const places = findPlaces(outline, flags);
  const ofProject = outline.projects.find(({ id }) => id === places.project)?.environment;
  const environment = command.getOptionValueSource("env") === "cli" ? flags.env : (ofProject ?? flags.env);
  if (!environment) throw noEnvironment();
  return { ...places, environment };
}

function noEnvironment(): SlipwayError {
  return wrongUsage(
    "No environment is named.",
    "Give --env NAME, or set SLIPWAY_ENV. `slipway env list` shows the names.",
  );
}

async function start(argument: string | undefined, flags: Flags, command: Command): Promise<void> {
  const { branch, directory, goal: objective, budget, shared } = flags;
  if (budget && !objective) throw wrongUsage("--budget limits a goal, and none is given.", "Add --goal OBJECTIVE.");
  if (flags.mention && !shared) throw wrongUsage("Nobody else can see a private task.", "Add --shared to --mention.");
  const started = await withPrompt(argument, async (prompt) => {
    if (!flags.env && !flags.project) throw noEnvironment();
    const edge = await connect();
    const { environment, project, group } = await findHome(edge, flags, command);
    const body = {
      environment,
      project: project ?? undefined,
      group: group ?? undefined,
      directory,
      references: await findReferences(edge, flags, { environment }),
      prompt,
      branch,
      shared,
      mentions: await findPeople(edge, flags.mention),
      attachments: await upload(edge, flags),
      settings: settingsChange(flags, defaultSettings.permissions),
      goal: objective ? { objective, tokenBudget: budget } : undefined,
      ownChecks: flags.check,
      checkRetries: flags.checkRetries,
      attempts: attemptsOf(flags),
    };
    const interrupted = interruption();
    const { id, attempts } = await edge.call("POST /teams/:team/tasks", { team: edge.team, body });
    for (const task of new Set([id, ...attempts])) stopOn(interrupted, edge, task);
    return { edge, task: id, turn: 1, attempts };
  });
  if (started.attempts.length > 0) await reportAttempts(started.edge, started.attempts, flags.json);
  else await report(started, flags.json);
}

/** Settings belong to the task, not to a message. They are changed only if this message is the first to run under them. */
async function applySettings(edge: Connection, task: string, flags: Flags): Promise<void> {
  if (!settingsChange(flags, defaultSettings.permissions)) return;
  const hint = `Leave these flags out, or change the task's settings with: slipway settings set ${task}`;
  if (flags.steer) throw wrongUsage("A steer runs under the settings of the turn that it joins.", hint);
  const before = await edge.readTask(task);
  if (before.queue.length > 0) {
    throw new SlipwayError("wrong_state", "The messages that are queued already would get these settings too.", hint);
  }
  const settings = settingsChange(flags, before.settings.permissions);
  const changed = await edge.call("PATCH /teams/:team/tasks/:task", { ...edge.at(task), body: { settings } });
  progress(`The task's settings, from this message on:\n${indented(table(settingsRows(changed.settings)))}`);
}

async function resume(task: string, argument: string | undefined, _: unknown, command: Command): Promise<void> {
  const flags: Flags = command.optsWithGlobals();
  if (flags.goal || flags.budget) {
    throw wrongUsage("--goal and --budget are for a new task.", `Use: slipway goal set ${task} "OBJECTIVE" --budget N`);
  }
  if (flags.project || flags.group || flags.directory) {
    throw wrongUsage("--project, --group and --directory are for a new task.", `Use: slipway task move ${task} --help`);
  }
  if (flags.check || flags.checkRetries !== undefined || attemptsOf(flags))
    throw wrongUsage(
      "--check, --check-retries and attempts are for a new task.",
      `Use: slipway task checks ${task} --help`,
    );
  if (flags.shared !== undefined) {
    throw wrongUsage(
      "--shared and --no-shared are for a new task.",
      `Use: slipway task share ${task}, or task unshare`,
    );
  }
  if (flags.branch) progress("--branch has no effect on a follow-up: the task keeps its files.");
  const { edge, sent, interrupted } = await withPrompt(argument, async (prompt) => {
    const edge = await connect();
    const references = await findReferences(edge, flags, { task });
    const mentions = await findPeople(edge, flags.mention);
    const attachments = await upload(edge, flags);
    await applySettings(edge, task, flags);
    if (command.getOptionValueSourceWithGlobals("env") === "cli") {
      const { environment } = await edge.readTask(task);
      if (flags.env !== environment) progress(`--env has no effect on a follow-up: the task stays in ${environment}.`);
    }
    const interrupted = interruption();
    const body = { prompt, attachments, references, mentions, mode: flags.steer ? "steer" : "queue" } as const;
    const sent = await edge.call("POST /teams/:team/tasks/:task/messages", { ...edge.at(task), body });
    return { edge, sent, interrupted };
  });
  const turn = sent.turn ?? (await turnOfQueued(edge, task, sent.message, interrupted));
  stopOn(interrupted, edge, task);
  await report({ edge, task, turn }, flags.json);
}

export function addExecCommand(program: Command): void {
  const exec = program
    .command("exec")
    .description("start a task, and wait for its turn to end")
    .argument(...PROMPT_ARGUMENT)
    .addOption(new Option("--env <name>", "the published environment").env("SLIPWAY_ENV"))
    .option("--project <project>", "start in this project, with its environment and first directory", notEmpty)
    .addOption(new Option("--group <group>", "start in this group").argParser(notEmpty).conflicts("project"))
    .option("-C, --directory <path>", "where Codex works, from the repository", notEmpty)
    .option("--branch <branch>", "the branch to start from; the default is the remote's own", notEmpty)
    .option("--goal <objective>", "go on after the prompt until this is met", notEmpty)
    .option("--budget <tokens>", "the most tokens that the goal may use", wholeNumber(1))
    .option("--shared", "let the team see and work on it; that is the default for a service account")
    .option("--no-shared", "keep it private; that is the default for a person")
    .option("--attempts <n>", "run the prompt in this many tasks, and compare them", wholeNumber(2, limits.attempts))
    .option("--attempt-model <model>", "an attempt's model; repeatable", repeatable(notEmpty))
    .option(...MENTION_FLAG)
    .option(...JSON_LINES_FLAG)
    .action(start);
  withSettingsFlags(withReferenceFlags(withAttachmentFlags(withCheckFlags(exec))));
  taskCommand(exec, "resume")
    .description("send a follow-up to a task, and wait for its turn to end; on a busy task it is queued")
    .argument(...PROMPT_ARGUMENT)
    .option("--steer", "join the running turn instead of the queue")
    .configureHelp({ showGlobalOptions: true })
    .action(resume);
}
