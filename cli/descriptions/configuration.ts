import type { Import } from "../../protocol/configuration.ts";
import { indented, table } from "../terminal.ts";

export function describeImport({ keys, instructions, extensions, secrets, leftOut }: Import): string {
  const replacing = (replaces: boolean): string => (replaces ? "replaces the one that is there" : "");
  const sections: [title: string, rows: string[][]][] = [
    ["Keys", keys.map(({ key, value, replaces }) => [key, value, replaces ? `was ${replaces}` : ""])],
    ["Instructions", instructions?.split("\n").map((line) => [line]) ?? []],
    [
      "Extensions",
      extensions.flatMap(({ kind, name, detail, replaces }) => [
        [kind, name, replacing(replaces)],
        ...detail
          .split("\n")
          .filter(Boolean)
          .map((line) => ["", "", line]),
      ]),
    ],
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
