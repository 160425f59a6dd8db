import type { SandboxPolicy } from "../../protocol/codex/v2/SandboxPolicy.ts";
import type { TurnStartParams } from "../../protocol/codex/v2/TurnStartParams.ts";
import type { TurnOrder } from "../../protocol/link.ts";
import type { Permissions } from "../../protocol/settings.ts";

const SANDBOX_POLICIES: Record<Permissions["sandbox"], SandboxPolicy> = {
  "read-only": { type: "readOnly", networkAccess: false },
  "workspace-write": {
    type: "workspaceWrite",
    writableRoots: [],
    networkAccess: false,
    excludeTmpdirEnvVar: false,
    excludeSlashTmp: false,
  },
  "danger-full-access": { type: "dangerFullAccess" },
};

/** Codex's plan mode only asks the model not to write. This holds its commands to that, with no exception to ask for. */
const PLANNING: Permissions = { sandbox: "read-only", approvalPolicy: "never", approvalsReviewer: "user" };

export type CodexSettings = Pick<
  TurnStartParams,
  "approvalPolicy" | "approvalsReviewer" | "sandboxPolicy" | "collaborationMode"
>;

/** Every turn states all of its settings, because Codex keeps those of the turn before. */
export function codexSettings({ permissions, model, effort, plan }: TurnOrder["settings"]): CodexSettings {
  const { sandbox, approvalPolicy, approvalsReviewer } = plan ? PLANNING : permissions;
  return {
    approvalPolicy,
    approvalsReviewer,
    sandboxPolicy: SANDBOX_POLICIES[sandbox],
    collaborationMode: {
      mode: plan ? "plan" : "default",
      settings: { model, reasoning_effort: effort, developer_instructions: null },
    },
  };
}
