import { type Command, Option } from "commander";
import { limits } from "../../protocol/limits.ts";
import { withAttachmentFlags } from "../attachments.ts";
import { withCodexFlags } from "../exec/codex-flags.ts";
import type { ExecFlags } from "../exec/flags.ts";
import { fork, resume } from "../exec/follow-up.ts";
import { workingDirectory } from "../exec/local-paths.ts";
import { review, start } from "../exec/new-task.ts";
import { PROMPT_ARGUMENT } from "../exec/prompt.ts";
import { withTargetFlags } from "../exec/review-target.ts";
import { withRunFlags } from "../exec/run-flags.ts";
import { commitId, notEmpty, repeatable, taskCommand, wholeNumber } from "../flags.ts";
import { MENTION_FLAG } from "../people.ts";
import { withReferenceFlags } from "../references.ts";
import { withSettingsFlags } from "../settings-flags.ts";
import { withCheckFlags } from "./task-judging.ts";

const flagsOf = (command: Command): ExecFlags => ({
  ...command.optsWithGlobals(),
  isEnvNamed: command.getOptionValueSourceWithGlobals("env") === "cli",
});

export function addExecCommand(program: Command): void {
  const exec = program
    .command("exec")
    .description("start a task, and wait for its turn to end")
    .argument(...PROMPT_ARGUMENT)
    .addOption(new Option("--env <name>", "the published environment").env("SLIPWAY_ENV"))
    .option("--project <project>", "start in this project, with its environment and first directory", notEmpty)
    .addOption(new Option("--group <group>", "start in this group").argParser(notEmpty).conflicts("project"))
    .option(
      "-C, --directory <path>",
      "where Codex works: from the repository, or in a local checkout of it",
      workingDirectory,
    )
    .option("--branch <branch>", "the branch to start from; the default is the remote's own", notEmpty)
    .option("--from-commit <commit>", "start from this commit of the branch, in place of its tip", commitId)
    .option("--goal <objective>", "go on after the prompt until this is met", notEmpty)
    .option("--budget <tokens>", "the most tokens that the goal may use", wholeNumber(1))
    .option("--shared", "let the team see and work on it; that is the default for a service account")
    .option("--no-shared", "keep it private; that is the default for a person")
    .option("--attempts <n>", "run the prompt in this many tasks, and compare them", wholeNumber(2, limits.attempts))
    .option("--attempt-model <model>", "an attempt's model; repeatable", repeatable(notEmpty))
    .option(...MENTION_FLAG)
    .action((prompt, _, command) => start(prompt, flagsOf(command)));
  withCodexFlags(withRunFlags(withSettingsFlags(withReferenceFlags(withAttachmentFlags(withCheckFlags(exec))))));
  exec.configureHelp({ showGlobalOptions: true });
  exec
    .command("resume")
    .description("send a follow-up to a task, and wait for its turn to end; on a busy task it is queued")
    .argument("[task]", "the task's id")
    .argument(...PROMPT_ARGUMENT)
    .option("--last", "your most recently active task in the environment, in place of an id")
    .option("--all", "with --last: in any environment")
    .option("--steer", "join the running turn instead of the queue")
    .action((first, second, _, command) => resume(first, second, flagsOf(command)));
  taskCommand(exec, "fork")
    .description("send a follow-up to a new copy of a task")
    .argument(...PROMPT_ARGUMENT)
    .action((task, prompt, _, command) => fork(task, prompt, flagsOf(command)));
  withTargetFlags(exec.command("review"))
    .description("start a task that reviews a pushed branch or commit")
    .addOption(new Option("--title <title>").hideHelp())
    .action((instructions, _, command) => review(instructions, flagsOf(command)));
}
