import { SlipwayError } from "../../protocol/errors.ts";
import { defaultSettings } from "../../protocol/presets.ts";
import type { Task } from "../../protocol/tasks.ts";
import { upload } from "../attachments.ts";
import { type Connection, connect } from "../connection.ts";
import { settingsRows } from "../descriptions/settings.ts";
import { wrongUsage } from "../flags.ts";
import { findPeople } from "../people.ts";
import { findReferences } from "../references.ts";
import { type SettingsFlags, settingsChange } from "../settings-flags.ts";
import { indented, progress, table } from "../terminal.ts";
import { attemptsOf } from "./attempts.ts";
import { readCodexFlags } from "./codex-flags.ts";
import type { ExecFlags } from "./flags.ts";
import { interruption, stopOn } from "./interrupt.ts";
import { detach, seeThrough } from "./outcome.ts";
import { withPrompt } from "./prompt.ts";
import { turnOfQueued } from "./queued.ts";
import { turnOptions } from "./run-flags.ts";

export type FollowUpFlags = ExecFlags & { steer?: boolean; last?: boolean; all?: boolean };

function refuseFlagsOfNewTask(task: string, flags: ExecFlags): void {
  if (flags.goal || flags.budget)
    throw wrongUsage("--goal and --budget are for a new task.", `Use: slipway goal set ${task} "OBJECTIVE" --budget N`);
  if (flags.project || flags.group)
    throw wrongUsage("--project and --group are for a new task.", `Use: slipway task move ${task} --help`);
  if (flags.check || flags.checkRetries !== undefined || attemptsOf(flags))
    throw wrongUsage(
      "--check, --check-retries and attempts are for a new task.",
      `Use: slipway task checks ${task} --help`,
    );
  if (flags.shared !== undefined)
    throw wrongUsage(
      "--shared and --no-shared are for a new task.",
      `Use: slipway task share ${task}, or task unshare`,
    );
  if (flags.branch) progress("--branch has no effect on a follow-up: the task keeps its files.");
  if (flags.fromCommit) progress("--from-commit has no effect on a follow-up: the task keeps its files.");
}

/** A script may repeat where its task works, as Codex's SDK does. */
function comparePlace({ id: task, environment, directory }: Task, flags: ExecFlags): void {
  if (flags.directory && flags.directory !== directory)
    throw wrongUsage(
      `--directory is for a new task, and this one works in ${directory}.`,
      `Use: slipway task move ${task} --help`,
    );
  if (flags.isEnvNamed && flags.env !== environment)
    progress(`--env has no effect on a follow-up: the task stays in ${environment}.`);
}

/** Settings belong to the task, not to a message. They are changed only if this message is the first to run under them. */
async function applySettings(edge: Connection, before: Task, flags: SettingsFlags): Promise<void> {
  const task = before.id;
  const hint = `Leave these flags out, or change the task's settings with: slipway settings set ${task}`;
  if (before.queue.length > 0) {
    throw new SlipwayError("wrong_state", "The messages that are queued already would get these settings too.", hint);
  }
  const settings = settingsChange(flags, before.settings.permissions);
  const changed = await edge.call("PATCH /teams/:team/tasks/:task", { ...edge.at(task), body: { settings } });
  progress(`The task's settings, from this message on:\n${indented(table(settingsRows(changed.settings)))}`);
}

async function lastTask(edge: Connection, { env, all }: FollowUpFlags): Promise<string> {
  const { id: person } = await edge.call("GET /account", {});
  const environment = all ? undefined : env;
  const query = { person, environment, limit: 200 };
  const { tasks } = await edge.call("GET /teams/:team/tasks", { team: edge.team, query });
  const last = tasks.find(({ owner, automation, caseRun }) => owner.id === person && !automation && !caseRun);
  if (last) return last.id;
  const message = `You have no task${environment ? ` in ${environment}` : ""} to resume.`;
  throw new SlipwayError("not_found", message, 'Start one with: slipway exec "PROMPT"');
}

async function send(
  findTask: (edge: Connection) => Promise<string>,
  argument: string | undefined,
  flags: FollowUpFlags,
): Promise<void> {
  const { settings, config } = readCodexFlags(flags);
  const changesSettings = Boolean(settingsChange(settings, defaultSettings.permissions));
  if (flags.steer && changesSettings)
    throw wrongUsage(
      "A steer runs under the settings of the turn that it joins.",
      "Leave these flags out, or leave --steer out.",
    );
  const options = turnOptions(flags, config);
  const { edge, task, sent, interrupted } = await withPrompt(argument, async (prompt) => {
    const edge = await connect();
    const task = await findTask(edge);
    const references = await findReferences(edge, flags, { task });
    const mentions = await findPeople(edge, flags.mention);
    const attachments = await upload(edge, flags);
    if (changesSettings || flags.isEnvNamed || flags.directory) {
      const before = await edge.readTask(task);
      comparePlace(before, flags);
      if (changesSettings) await applySettings(edge, before, settings);
    }
    const interrupted = interruption(flags.experimentalJson);
    const body = { prompt, attachments, references, mentions, options, mode: flags.steer ? "steer" : "queue" } as const;
    const sent = await edge.call("POST /teams/:team/tasks/:task/messages", { ...edge.at(task), body });
    return { edge, task, sent, interrupted };
  });
  if (flags.detach) return detach({ edge, task }, flags);
  const turn = sent.turn ?? (await turnOfQueued(edge, task, sent.message, interrupted));
  stopOn(interrupted, edge, task);
  await seeThrough({ edge, task, turn }, flags);
}

/** With `--last` the first argument is the prompt. */
export async function resume(
  first: string | undefined,
  second: string | undefined,
  flags: FollowUpFlags,
): Promise<void> {
  if (flags.last ? second !== undefined : !first?.trim())
    throw wrongUsage("Name one task to resume.", "Give its id or --last, and then the prompt.");
  const [task, argument] = flags.last ? [undefined, first] : [first, second];
  refuseFlagsOfNewTask(task ?? "TASK", flags);
  await send(async (edge) => task ?? lastTask(edge, flags), argument, flags);
}

export async function fork(parent: string, argument: string | undefined, flags: ExecFlags): Promise<void> {
  refuseFlagsOfNewTask(parent, flags);
  const forked = async (edge: Connection): Promise<string> =>
    (await edge.call("POST /teams/:team/tasks/:task/forks", { ...edge.at(parent), body: {} })).id;
  await send(forked, argument, flags);
}
