import type { SandboxPolicy } from "../../protocol/codex/v2/SandboxPolicy.ts";
import type { TurnStartParams } from "../../protocol/codex/v2/TurnStartParams.ts";
import type { TurnOrder } from "../../protocol/link.ts";
import type { Permissions } from "../../protocol/settings.ts";

/** Every repository is writable, also from a working directory within one. */
function sandboxPolicy(sandbox: Permissions["sandbox"], repositories: string[]): SandboxPolicy {
  if (sandbox === "danger-full-access") return { type: "dangerFullAccess" };
  if (sandbox === "read-only") return { type: "readOnly", networkAccess: false };
  return {
    type: "workspaceWrite",
    writableRoots: repositories,
    networkAccess: false,
    excludeTmpdirEnvVar: false,
    excludeSlashTmp: false,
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
  { permissions, model, effort, plan, isReadOnly }: TurnOrder["settings"],
  repositories: string[],
  action: TurnOrder["action"],
): CodexSettings {
  const { sandbox, approvalPolicy, approvalsReviewer } = isReadOnly ? READING : permissions;
  return {
    approvalPolicy,
    approvalsReviewer,
    sandboxPolicy: sandboxPolicy(sandbox, repositories),
    collaborationMode: {
      mode: plan && action !== "review" ? "plan" : "default",
      settings: { model, reasoning_effort: effort, developer_instructions: null },
    },
  };
}
