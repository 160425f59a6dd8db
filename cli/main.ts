import { Command, CommanderError } from "commander";
import manifest from "#package" with { type: "json" };
import { problemOf } from "../protocol/errors.ts";
import { addAuditCommand } from "./commands/audit.ts";
import { addAutomationCommands } from "./commands/automation.ts";
import { addBackgroundCommands } from "./commands/background.ts";
import { addBackupCommands } from "./commands/backup.ts";
import { addCaseCommands } from "./commands/case.ts";
import { addChatCommands } from "./commands/chat.ts";
import { addCloudflareCommands } from "./commands/cloudflare.ts";
import { addCoordinatorCommands } from "./commands/coordinator.ts";
import { addEnvCommands } from "./commands/env.ts";
import { addExecCommand } from "./commands/exec.ts";
import { addFileCommands } from "./commands/file.ts";
import { addForgeCommands } from "./commands/forge.ts";
import { addGoalCommands } from "./commands/goal.ts";
import { addGroupCommands } from "./commands/group.ts";
import { addHostCommands } from "./commands/host.ts";
import { addInboxCommands } from "./commands/inbox.ts";
import { addLimitCommands } from "./commands/limit.ts";
import { addLinearCommands } from "./commands/linear.ts";
import { addLinkedAccountCommands } from "./commands/linked-account.ts";
import { addLoginCommands } from "./commands/login.ts";
import { addMemberCommands } from "./commands/member.ts";
import { addModelCommands } from "./commands/model.ts";
import { addOperatorCommands } from "./commands/operator.ts";
import { addPriceCommands } from "./commands/price.ts";
import { addProjectCommands } from "./commands/project.ts";
import { addQueueCommands } from "./commands/queue.ts";
import { addRequestCommands } from "./commands/request.ts";
import { addRunnerCommands } from "./commands/runner.ts";
import { addSearchCommand } from "./commands/search.ts";
import { addServiceCommands } from "./commands/service.ts";
import { addSettingsCommands } from "./commands/settings.ts";
import { addSkillCommands } from "./commands/skill.ts";
import { addTaskCommands } from "./commands/task.ts";
import { addTeamCommands } from "./commands/team.ts";
import { addTerminalCommands } from "./commands/terminal.ts";
import { addTokenCommands } from "./commands/token.ts";
import { addUsageCommand } from "./commands/usage.ts";
import { addSecretCommands, addVariableCommands } from "./commands/values.ts";
import { addWebhookCommands } from "./commands/webhook.ts";
import { addWorkflowCommands } from "./commands/workflow.ts";
import { exit, progress } from "./terminal.ts";

const FAILED = 1;
const WRONG_USAGE = 2;

/** By the name of the command that each adds. */
const subjects = new Map([
  ["up", addHostCommands],
  ["backup", addBackupCommands],
  ["cloudflare", addCloudflareCommands],
  ["login", addLoginCommands],
  ["env", addEnvCommands],
  ["secret", addSecretCommands],
  ["var", addVariableCommands],
  ["forge", addForgeCommands],
  ["linear", addLinearCommands],
  ["linked-account", addLinkedAccountCommands],
  ["webhook", addWebhookCommands],
  ["runner", addRunnerCommands],
  ["exec", addExecCommand],
  ["task", addTaskCommands],
  ["chat", addChatCommands],
  ["workflow", addWorkflowCommands],
  ["coordinator", addCoordinatorCommands],
  ["automation", addAutomationCommands],
  ["case", addCaseCommands],
  ["inbox", addInboxCommands],
  ["search", addSearchCommand],
  ["project", addProjectCommands],
  ["group", addGroupCommands],
  ["queue", addQueueCommands],
  ["request", addRequestCommands],
  ["settings", addSettingsCommands],
  ["goal", addGoalCommands],
  ["background", addBackgroundCommands],
  ["file", addFileCommands],
  ["skill", addSkillCommands],
  ["terminal", addTerminalCommands],
  ["team", addTeamCommands],
  ["member", addMemberCommands],
  ["token", addTokenCommands],
  ["service", addServiceCommands],
  ["model", addModelCommands],
  ["usage", addUsageCommand],
  ["price", addPriceCommands],
  ["limit", addLimitCommands],
  ["audit", addAuditCommand],
  ["operator", addOperatorCommands],
]);

function statusOf(error: unknown): number {
  // Commander has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  const { code, message, hint } = problemOf(error);
  progress(`error: ${message}\n${hint}`);
  return code === "invalid_request" ? WRONG_USAGE : FAILED;
}

export async function main(args: string[]): Promise<never> {
  // A reader that has seen enough, such as `head`, is no failure; a full disk is.
  process.stdout.on("error", (error: NodeJS.ErrnoException) =>
    process.exit(error.code === "EPIPE" ? 0 : statusOf(error)),
  );
  process.stderr.on("error", () => {});

  const program = new Command("slipway")
    .description(manifest.description)
    .version(manifest.version)
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  // Describing every command takes milliseconds, which one that is named here need not wait for.
  const named = subjects.get(args[0] ?? "");
  for (const add of named ? [named] : subjects.values()) add(program);
  try {
    await program.parseAsync(args, { from: "user" });
    return exit(Number(process.exitCode ?? 0));
  } catch (error) {
    return exit(statusOf(error));
  }
}
