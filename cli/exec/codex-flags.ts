import { type Command, InvalidArgumentError, Option } from "commander";
import type { Table } from "../../protocol/config-values.ts";
import { notEmpty, repeatable, wrongUsage } from "../flags.ts";
import { POLICIES, type SettingsFlags } from "../settings-flags.ts";
import { progress } from "../terminal.ts";
import { withOverride } from "./codex-config.ts";
import { directoryOfCheckout, workingDirectory } from "./local-paths.ts";

// The flags of `codex exec` that are not Slipway's own, and what each comes to here.

export type CodexFlags = {
  config?: Table;
  enable?: string[];
  disable?: string[];
  experimentalJson?: boolean;
  ephemeral?: boolean;
};

const BY_CONNECTION = "A task uses its team's model connection: see `slipway model --help`.";
const BY_ADDRESS = "SLIPWAY_URL and SLIPWAY_TOKEN say where a task runs.";

const HARMLESS = [
  "--skip-git-repo-check",
  "--ignore-user-config",
  "--worktree",
  "--cloud",
  "--trust",
  "--ephemeral",
  "--color <when>",
  "--thread-source <source>",
];

const REFUSED: [flags: string, hint: string][] = [
  ["--oss", BY_CONNECTION],
  ["--local-provider <name>", BY_CONNECTION],
  ["--remote <address>", BY_ADDRESS],
  ["--remote-auth-token-env <name>", BY_ADDRESS],
  ["-p, --profile <name>", "A task does not have your config files. Give the profile's keys with -c."],
  ["--strict-config", "Leave it out: Codex passes over the keys that it does not know."],
  ["--ignore-rules", "A task follows the rules in its repository."],
  ["--dangerously-bypass-hook-trust", "Leave it out."],
];

const hidden = (flags: string): Option => new Option(flags).hideHelp();

/** Makes `option` another way to give the value `name`. */
function addSpelling(command: Command, name: string, option: Option): void {
  command.addOption(option).on(`option:${option.name()}`, () => {
    command.setOptionValue(name, command.getOptionValue(option.attributeName()));
  });
}

function standardOnly(program: string): string {
  if (program === "standard") return program;
  throw new InvalidArgumentError("Slipway offers only the standard program.");
}

export function withCodexFlags(command: Command): Command {
  for (const flags of HARMLESS) command.addOption(hidden(flags));
  for (const [flags, hint] of REFUSED) {
    const option = hidden(flags);
    command.addOption(option).on(`option:${option.name()}`, () => {
      throw wrongUsage(`${option.long} has no meaning in Slipway.`, hint);
    });
  }
  addSpelling(command, "directory", hidden("--cd <path>").argParser(workingDirectory));
  addSpelling(command, "approvalPolicy", hidden("-a, --ask-for-approval <policy>").choices(POLICIES.approvalPolicy));
  addSpelling(command, "json", hidden("--experimental-json"));
  for (const flag of ["--dangerously-bypass-approvals-and-sandbox", "--yolo"])
    command.addOption(hidden(flag).implies({ permissions: "full" }));
  return (
    command
      .addOption(hidden("--approve-for-me").implies({ permissions: "auto" }))
      .addOption(hidden("--cyber-access-program <program>").argParser(standardOnly))
      // Every repository of a task is writable already.
      .addOption(hidden("--add-dir <path>").argParser(directoryOfCheckout))
      .option(
        "-c, --config <key=value>",
        "set a key of Codex's config.toml for this turn; repeatable",
        (text, config?: Table) => withOverride(config ?? {}, text),
      )
      .option("--enable <feature>", "switch a feature of Codex on; repeatable", repeatable(notEmpty))
      .option("--disable <feature>", "switch one off; repeatable", repeatable(notEmpty))
  );
}

function oneOf<Value extends string>(key: string, given: unknown, values: Value[]): Value | undefined {
  const found = values.find((value) => value === given);
  if (found || given === undefined) return found;
  throw wrongUsage(`-c ${key} cannot be ${JSON.stringify(given)}.`, `Give one of ${values.join(", ")}.`);
}

/** Parts the keys that are a task's settings, over which their own flags win, from those that go to Codex as they are. */
export function readCodexFlags(flags: CodexFlags & SettingsFlags): {
  settings: SettingsFlags;
  config: Table | undefined;
} {
  if (flags.ephemeral) progress("--ephemeral has no effect: the task is kept, because it holds the changed files.");
  const switches = [
    ...(flags.enable ?? []).map((feature) => `features.${feature}=true`),
    ...(flags.disable ?? []).map((feature) => `features.${feature}=false`),
  ];
  const { model, model_reasoning_effort, sandbox_mode, approval_policy, approvals_reviewer, ...config } =
    switches.reduce(withOverride, flags.config ?? {});
  const policies = {
    sandbox: oneOf("sandbox_mode", sandbox_mode, POLICIES.sandbox),
    // Codex keeps `on-failure` as an older name.
    approvalPolicy: oneOf(
      "approval_policy",
      approval_policy === "on-failure" ? "on-request" : approval_policy,
      POLICIES.approvalPolicy,
    ),
    approvalsReviewer: oneOf("approvals_reviewer", approvals_reviewer, POLICIES.approvalsReviewer),
  };
  return {
    settings: {
      model: model?.toString(),
      effort: model_reasoning_effort?.toString(),
      ...(!flags.permissions && policies),
      ...flags,
    },
    config: Object.keys(config).length > 0 ? config : undefined,
  };
}
