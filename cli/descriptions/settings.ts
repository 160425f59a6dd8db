import type { MemoryMode } from "../../protocol/memory.ts";
import { presetOf, presets } from "../../protocol/presets.ts";
import type { ModelChoice, Permissions, TaskSettings } from "../../protocol/settings.ts";
import { table } from "../terminal.ts";

const MEMORY_MODES: Record<MemoryMode, string> = {
  on: "on (in a private task, once `slipway memory on` has turned yours on)",
  read: "read (uses yours, and adds nothing to it)",
  off: "off",
};

function describePermissions(permissions: Permissions): string {
  const name = presetOf(permissions);
  if (name) return `${presets[name].label} (${name})`;
  const { sandbox, approvalPolicy, approvalsReviewer } = permissions;
  return `Custom (sandbox ${sandbox}, approval policy ${approvalPolicy}, reviewer ${approvalsReviewer})`;
}

export function settingsRows({ permissions, model, effort, plan, memory = "on" }: TaskSettings): string[][] {
  return [
    ["Permissions", describePermissions(permissions)],
    ["Model", model ?? "default"],
    ["Effort", effort ?? "default"],
    ["Plan mode", plan ? "on (read-only)" : "off"],
    ["Memory", MEMORY_MODES[memory]],
  ];
}

export function modelTable(models: ModelChoice[]): string {
  const rows = models.map(({ id, name, isDefault, efforts, defaultEffort }) => [
    id,
    isDefault ? `${name} (Codex's default)` : name,
    efforts.map((effort) => (effort === defaultEffort ? `${effort} (default)` : effort)).join(", "),
  ]);
  return table([["ID", "NAME", "EFFORTS"], ...rows]);
}
