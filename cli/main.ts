import { Command, CommanderError } from "commander";
import manifest from "#package" with { type: "json" };
import { problemOf } from "../protocol/errors.ts";
import { exit, progress } from "./terminal.ts";

const FAILED = 1;
const WRONG_USAGE = 2;

/** By the name of the command that each adds. */
const subjects = new Map<string, () => Promise<(program: Command) => void>>([
  ["up", async () => (await import("./commands/host.ts")).addHostCommands],
  ["backup", async () => (await import("./commands/backup.ts")).addBackupCommands],
  ["cloudflare", async () => (await import("./commands/cloudflare.ts")).addCloudflareCommands],
  ["login", async () => (await import("./commands/login.ts")).addLoginCommands],
  ["env", async () => (await import("./commands/env.ts")).addEnvCommands],
  ["secret", async () => (await import("./commands/values.ts")).addSecretCommands],
  ["var", async () => (await import("./commands/values.ts")).addVariableCommands],
  ["forge", async () => (await import("./commands/forge.ts")).addForgeCommands],
  ["linear", async () => (await import("./commands/linear.ts")).addLinearCommands],
  ["linked-account", async () => (await import("./commands/linked-account.ts")).addLinkedAccountCommands],
  ["webhook", async () => (await import("./commands/webhook.ts")).addWebhookCommands],
  ["runner", async () => (await import("./commands/runner.ts")).addRunnerCommands],
  ["exec", async () => (await import("./commands/exec.ts")).addExecCommand],
  ["task", async () => (await import("./commands/task.ts")).addTaskCommands],
  ["chat", async () => (await import("./commands/chat.ts")).addChatCommands],
  ["workflow", async () => (await import("./commands/workflow.ts")).addWorkflowCommands],
  ["coordinator", async () => (await import("./commands/coordinator.ts")).addCoordinatorCommands],
  ["automation", async () => (await import("./commands/automation.ts")).addAutomationCommands],
  ["case", async () => (await import("./commands/case.ts")).addCaseCommands],
  ["inbox", async () => (await import("./commands/inbox.ts")).addInboxCommands],
  ["search", async () => (await import("./commands/search.ts")).addSearchCommand],
  ["project", async () => (await import("./commands/project.ts")).addProjectCommands],
  ["group", async () => (await import("./commands/group.ts")).addGroupCommands],
  ["queue", async () => (await import("./commands/queue.ts")).addQueueCommands],
  ["request", async () => (await import("./commands/request.ts")).addRequestCommands],
  ["settings", async () => (await import("./commands/settings.ts")).addSettingsCommands],
  ["goal", async () => (await import("./commands/goal.ts")).addGoalCommands],
  ["background", async () => (await import("./commands/background.ts")).addBackgroundCommands],
  ["file", async () => (await import("./commands/file.ts")).addFileCommands],
  ["config", async () => (await import("./commands/config.ts")).addConfigCommands],
  ["skill", async () => (await import("./commands/skill.ts")).addSkillCommands],
  ["mcp", async () => (await import("./commands/mcp.ts")).addMcpCommands],
  ["plugin", async () => (await import("./commands/plugin.ts")).addPluginCommands],
  ["tool", async () => (await import("./commands/tool.ts")).addToolCommands],
  ["hook", async () => (await import("./commands/hook.ts")).addHookCommands],
  ["app", async () => (await import("./commands/app.ts")).addAppCommands],
  ["memory", async () => (await import("./commands/memory.ts")).addMemoryCommands],
  ["images", async () => (await import("./commands/images.ts")).addImageCommands],
  ["transcribe", async () => (await import("./commands/transcribe.ts")).addTranscribeCommand],
  ["diagnostics", async () => (await import("./commands/diagnostics.ts")).addDiagnosticsCommands],
  ["terminal", async () => (await import("./commands/terminal.ts")).addTerminalCommands],
  ["team", async () => (await import("./commands/team.ts")).addTeamCommands],
  ["member", async () => (await import("./commands/member.ts")).addMemberCommands],
  ["token", async () => (await import("./commands/token.ts")).addTokenCommands],
  ["service", async () => (await import("./commands/service.ts")).addServiceCommands],
  ["model", async () => (await import("./commands/model.ts")).addModelCommands],
  ["usage", async () => (await import("./commands/usage.ts")).addUsageCommand],
  ["price", async () => (await import("./commands/price.ts")).addPriceCommands],
  ["limit", async () => (await import("./commands/limit.ts")).addLimitCommands],
  ["audit", async () => (await import("./commands/audit.ts")).addAuditCommand],
  ["operator", async () => (await import("./commands/operator.ts")).addOperatorCommands],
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
  // Loading and describing every command takes milliseconds, which one that is named here need not wait for.
  const named = subjects.get(args[0] ?? "");
  for (const load of named ? [named] : subjects.values()) (await load())(program);
  try {
    await program.parseAsync(args, { from: "user" });
    return exit(Number(process.exitCode ?? 0));
  } catch (error) {
    return exit(statusOf(error));
  }
}
