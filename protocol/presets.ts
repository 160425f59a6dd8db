import type { Permissions, TaskSettings } from "./settings.ts";

/** Codex's own policies, under the names that people know them by. */
export const presets = {
  full: {
    label: "Full access",
    description: "Does anything inside the task's sandbox, and never asks.",
    permissions: { sandbox: "danger-full-access", approvalPolicy: "never", approvalsReviewer: "user" },
  },
  ask: {
    label: "Ask for approval",
    description: "Edits the workspace, and asks you before anything more.",
    permissions: { sandbox: "workspace-write", approvalPolicy: "on-request", approvalsReviewer: "user" },
  },
  auto: {
    label: "Approve for me",
    description: "Edits the workspace; Codex's automatic reviewer decides on anything more.",
    permissions: { sandbox: "workspace-write", approvalPolicy: "on-request", approvalsReviewer: "auto_review" },
  },
  "read-only": {
    label: "Read-only",
    description: "Reads files, and asks you before any change.",
    permissions: { sandbox: "read-only", approvalPolicy: "on-request", approvalsReviewer: "user" },
  },
} as const satisfies Record<string, { label: string; description: string; permissions: Permissions }>;

export type PresetName = keyof typeof presets;

export const presetNames = Object.keys(presets) as PresetName[];

/** Nothing for a combination that is no preset, which is shown as "Custom". */
export function presetOf({ sandbox, approvalPolicy, approvalsReviewer }: Permissions): PresetName | undefined {
  return presetNames.find((name) => {
    const preset = presets[name].permissions;
    return (
      preset.sandbox === sandbox &&
      preset.approvalPolicy === approvalPolicy &&
      preset.approvalsReviewer === approvalsReviewer
    );
  });
}

export const defaultSettings: TaskSettings = {
  permissions: presets.full.permissions,
  model: null,
  effort: null,
  plan: false,
};
