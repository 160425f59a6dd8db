import type { NewExtensionInput } from "./extensions.ts";

const ECHO = {
  kind: "tool",
  name: "echo",
  description: "Gives its arguments back.",
  inputSchema: {
    type: "object",
    properties: { message: { type: "string", description: "What to give back." } },
    required: ["message"],
    additionalProperties: false,
  },
  backend: { type: "command", command: "cat" },
  readOnly: true,
} as const satisfies NewExtensionInput;

const STOP_HOOK = {
  kind: "hook",
  name: "fix-once",
  event: "Stop",
  command: `# Codex has been sent back once already, so it may stop now.
grep -q '"stop_hook_active": *true' && exit 0
# Put your own check in place of this one. Status 2 sends Codex back with the message.
faults=$(git diff --check HEAD) && exit 0
printf 'Fix these before you stop:\\n%s\\n' "$faults" >&2
exit 2`,
} as const satisfies NewExtensionInput;

/** Extensions to start from. */
export const EXAMPLES = { tool: ECHO, hook: STOP_HOOK };
