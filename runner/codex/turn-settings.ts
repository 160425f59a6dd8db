import type { SandboxPolicy } from "../../protocol/codex/v2/SandboxPolicy.ts";
import type { TurnStartParams } from "../../protocol/codex/v2/TurnStartParams.ts";
import { merged, type Table } from "../../protocol/config-values.ts";
import type { TurnOrder } from "../../protocol/link.ts";
import type { Permissions } from "../../protocol/settings.ts";
import type { CodexConfig } from "../../protocol/turn-options.ts";

function sandboxPolicy(
  sandbox: Permissions["sandbox"],
  writable: string[],
  { sandbox_workspace_write: given = {} }: CodexConfig,
): SandboxPolicy {
  if (sandbox === "danger-full-access") return { type: "dangerFullAccess" };
  if (sandbox === "read-only") return { type: "readOnly", networkAccess: false };
  return {
    type: "workspaceWrite",
    writableRoots: [...writable, ...(given.writable_roots ?? [])],
    networkAccess: given.network_access ?? false,
    excludeTmpdirEnvVar: given.exclude_tmpdir_env_var ?? false,
    excludeSlashTmp: given.exclude_slash_tmp ?? false,
  };
}

/** Codex's plan mode only asks the model not to write. This holds commands to that, with no exception to ask for. */
const READING: Permissions = { sandbox: "read-only", approvalPolicy: "never", approvalsReviewer: "user" };

export type CodexSettings = Pick<
  TurnStartParams,
  "approvalPolicy" | "approvalsReviewer" | "sandboxPolicy" | "collaborationMode"
>;

/** Every turn states all of its settings, because Codex keeps those of the turn before. */
export function codexSettings(
  { settings, action, message }: TurnOrder,
  writable: string[],
  config: Table,
): CodexSettings {
  const { permissions, model, effort, plan, isReadOnly } = settings;
  const { sandbox, approvalPolicy, approvalsReviewer } = isReadOnly ? READING : permissions;
  return {
    approvalPolicy,
    approvalsReviewer,
    sandboxPolicy: sandboxPolicy(sandbox, writable, merged(config, message.options?.config ?? {}) as CodexConfig),
    collaborationMode: {
      mode: plan && action !== "review" ? "plan" : "default",
      settings: { model, reasoning_effort: effort, developer_instructions: null },
    },
  };
}
