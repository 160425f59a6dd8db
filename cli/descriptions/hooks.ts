import type { FoundHook } from "../../protocol/inspection.ts";
import type { CodexItem } from "../../protocol/journal.ts";
import { indented, printable, shownPath, table } from "../terminal.ts";

/** An item of the type `hookRun`. A repository's hook often has no name. */
export function describeHookRun({ event, name, path, status }: CodexItem, output: string): string {
  return `${event} hook ${name ?? path} ${status}${output.trim() ? `: ${output}` : "."}`;
}

/** Whoever trusts a command has to see all of it, so what a terminal would hide is spelt out. */
export function describeHook({ key, event, matcher, source, hash, command }: FoundHook): string {
  const facts = [
    ["Hook", key],
    ["Source", source],
    ["Event", matcher ? `${event}, matching ${matcher}` : event],
    ["Hash", hash],
  ];
  const lines = command.split("\n").map((line) => (printable(line) === line ? line : shownPath(line)));
  return `${table(facts)}\n\n${indented(lines.join("\n"))}\n`;
}
