import type { Terminal, TerminalExit } from "../../protocol/terminals.ts";
import { ago, oneLine, table } from "../terminal.ts";

const ENDINGS = { exited: "exited", stopped: "was stopped", timedOut: "reached its time limit", failed: "failed" };

export function describeExit({ reason, status }: TerminalExit): string {
  return status === null ? ENDINGS[reason] : `${ENDINGS[reason]} with ${status}`;
}

export function openTerminalTable(terminals: Terminal[]): string {
  const rows = terminals.map(({ id, exit, createdAt, createdBy, sandbox, directory, command }) => [
    id,
    exit ? describeExit(exit) : "running",
    `${ago(createdAt)} by ${createdBy.name}`,
    sandbox,
    directory || ".",
    oneLine(command ?? "a shell", 80),
  ]);
  return table([["ID", "STATE", "OPENED", "SANDBOX", "DIRECTORY", "COMMAND"], ...rows]);
}
