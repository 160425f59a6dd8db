import { type Command, Option } from "commander";
import type { MemoryMode } from "../protocol/memory.ts";
import { type PresetName, presetNames, presets } from "../protocol/presets.ts";
import type { Permissions, SettingsChange } from "../protocol/settings.ts";
import { notEmpty } from "./flags.ts";

/** False is the `--no-` form of a flag. */
export type SettingsFlags = Partial<Permissions> & {
  permissions?: PresetName;
  model?: string | false;
  effort?: string | false;
  plan?: boolean;
  memory?: MemoryMode;
};

/** The schema's own lists would bring zod with them. */
export const POLICIES: { [Name in keyof Permissions]: Permissions[Name][] } = {
  sandbox: ["read-only", "workspace-write", "danger-full-access"],
  approvalPolicy: ["untrusted", "on-request", "never"],
  approvalsReviewer: ["user", "auto_review"],
};
const MEMORY_MODES: MemoryMode[] = ["on", "read", "off"];

export function withSettingsFlags(command: Command): Command {
  const choice = (flags: string, help: string, values: string[]): Option => new Option(flags, help).choices(values);
  return command
    .addOption(choice("--permissions <preset>", "what Codex may do without asking", presetNames))
    .addOption(choice("-s, --sandbox <mode>", "Codex's sandbox policy", POLICIES.sandbox))
    .addOption(choice("--approval-policy <policy>", "when Codex asks", POLICIES.approvalPolicy))
    .addOption(choice("--approvals-reviewer <reviewer>", "who is asked", POLICIES.approvalsReviewer))
    .option("-m, --model <model>", "one that `slipway model list --env NAME` shows", notEmpty)
    .option("--no-model", "use the default model")
    .option("--effort <effort>", "a reasoning effort of that model", notEmpty)
    .option("--no-effort", "use the model's default effort")
    .option("--plan", "plan mode: Codex reads and proposes, and changes nothing")
    .option("--no-plan", "leave plan mode")
    .addOption(choice("--memory <mode>", "use your memory and add to it, only use it, or neither", MEMORY_MODES));
}

/** Whether the flags name some of the policies, and leave the others as they are. */
export function namesSomePolicies({ permissions, sandbox, approvalPolicy, approvalsReviewer }: SettingsFlags): boolean {
  const policies = [sandbox, approvalPolicy, approvalsReviewer];
  return !permissions && policies.some(Boolean) && !policies.every(Boolean);
}

function permissionsChange(flags: SettingsFlags, current: Permissions): Permissions | undefined {
  const { permissions: preset, sandbox, approvalPolicy, approvalsReviewer } = flags;
  if (!preset && !sandbox && !approvalPolicy && !approvalsReviewer) return undefined;
  const base = preset ? presets[preset].permissions : current;
  return {
    sandbox: sandbox ?? base.sandbox,
    approvalPolicy: approvalPolicy ?? base.approvalPolicy,
    approvalsReviewer: approvalsReviewer ?? base.approvalsReviewer,
  };
}

/** What the flags change, if anything. A single policy goes on top of the named preset, or else of `current`. */
export function settingsChange(flags: SettingsFlags, current: Permissions): SettingsChange | undefined {
  const change = {
    permissions: permissionsChange(flags, current),
    model: flags.model === false ? null : flags.model,
    effort: flags.effort === false ? null : flags.effort,
    plan: flags.plan,
    memory: flags.memory,
  };
  return Object.values(change).some((value) => value !== undefined) ? change : undefined;
}
