import type { Import } from "../../protocol/configuration.ts";
import { count, indented, oneLine, table } from "../terminal.ts";

export function describeImport({ keys, instructions, extensions, secrets, leftOut }: Import): string {
  const replacing = (replaces: boolean): string => (replaces ? "replaces the one that is there" : "");
  const sections: [title: string, rows: string[][]][] = [
    ["Keys", keys.map(({ key, value, replaces }) => [key, oneLine(value, 80), replaces ? `was ${replaces}` : ""])],
    ["Instructions", instructions ? [[`${count(instructions.length)} characters: ${oneLine(instructions, 80)}`]] : []],
    ["Extensions", extensions.map(({ kind, name, replaces }) => [kind, name, replacing(replaces)])],
    [
      "Network secrets",
      secrets.map(({ name, foundIn, hosts, replaces }) => [
        name,
        `from ${foundIn}`,
        hosts.length > 0 ? `sent to ${hosts.join(", ")}` : `sent nowhere without --host ${name}=HOST`,
        replacing(replaces),
      ]),
    ],
    ["Left out", leftOut.map(({ part, reason }) => [part, reason])],
  ];
  return sections
    .flatMap(([title, rows]) => (rows.length > 0 ? `${title}\n${indented(table(rows))}` : []))
    .join("\n\n");
}
