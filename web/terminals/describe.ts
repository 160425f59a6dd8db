import type { Terminal, TerminalExit } from "../../protocol/terminals.ts";
import { t } from "../language/text.ts";
import type { Status } from "../ui/status.tsx";

export const SANDBOXES: Record<Terminal["sandbox"], { name: string; effect: string }> = {
  "danger-full-access": { name: t("Full access"), effect: t("Can do anything inside the task's sandbox.") },
  "workspace-write": {
    name: t("Workspace only"),
    effect: t("Can change only the workspace. Has no network, and a localhost of its own."),
  },
  "read-only": { name: t("Read-only"), effect: t("Can change no file. Has no network, and a localhost of its own.") },
};

export function statusOfExit({ reason, status }: TerminalExit): Status {
  switch (reason) {
    case "exited":
      return {
        tone: status === 0 ? "good" : "bad",
        label: t("Exited with status {status}", { status: status ?? "?" }),
      };
    case "stopped":
      return { tone: "stopped", label: t("Stopped") };
    case "timedOut":
      return { tone: "stopped", label: t("Stopped at its time limit") };
    case "failed":
      return { tone: "bad", label: t("The terminal failed") };
  }
}

/** Its command, and a number if an earlier one has the same. */
export function nameOfTerminal(terminal: Terminal, all: Terminal[]): string {
  const name = terminal.command ?? t("Shell");
  const place = all.filter(({ command }) => command === terminal.command).indexOf(terminal);
  return place > 0 ? `${name} (${place + 1})` : name;
}
