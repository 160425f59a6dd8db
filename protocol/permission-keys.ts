import type { Permissions } from "./settings.ts";

/** A task's permissions, under the names that they have in a `config.toml`. */
export const permissionKeys = ({
  sandbox,
  approvalPolicy,
  approvalsReviewer,
}: Permissions): Record<string, unknown> => ({
  sandbox_mode: sandbox,
  approval_policy: approvalPolicy,
  approvals_reviewer: approvalsReviewer,
});
