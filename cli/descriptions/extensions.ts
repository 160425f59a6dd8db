import type { Extension, ExtensionKind, PluginContents, Source } from "../../protocol/extensions.ts";
import { oneLine, table } from "../terminal.ts";

/** `list` is the command that shows them. */
export const KINDS: Record<ExtensionKind, { noun: string; list: string }> = {
  skill: { noun: "skill", list: "skill list --all" },
  skillSwitch: { noun: "skill's switch", list: "skill list --all" },
  skillRoot: { noun: "skill root", list: "skill root list" },
  server: { noun: "server", list: "mcp list" },
  marketplace: { noun: "marketplace", list: "plugin marketplace list" },
  plugin: { noun: "plugin", list: "plugin list" },
  tool: { noun: "tool", list: "tool list" },
  hook: { noun: "hook", list: "hook list" },
  hookTrust: { noun: "trusted hook", list: "hook list" },
};

export const nameOf = ({ kind, name }: Extension): string => `the ${KINDS[kind].noun} ${name}`;

export const onOrOff = (enabled: boolean): string => (enabled ? "on" : "off");

/** `all` has the nearest scope last. */
export const isOverridden = (extension: Extension, all: Extension[]): boolean =>
  all.findLast(({ kind, name }) => kind === extension.kind && name === extension.name) !== extension;

export const switchOf = (extension: Extension, all: Extension[]): string =>
  isOverridden(extension, all) ? "overridden" : onOrOff(extension.enabled);

export function describeSource(source: Source): string {
  if (source.from !== "git") return source.from === "text" ? "written in place" : "uploaded";
  return [source.url, source.path, `at ${source.commit.slice(0, 7)}`].filter(Boolean).join(" ");
}

export function describePlugin(name: string, facts: string[][], contents: PluginContents | null): string {
  const { description = "", release, skills = [], servers = [], apps = [], hasHooks } = contents ?? {};
  const rows = [
    ["Plugin", name],
    ["Description", description],
    ["Release", release ?? ""],
    ...facts,
    ...skills.map((skill) => ["Skill", `${skill.name}: ${oneLine(skill.description, 100)}`]),
    ...servers.map((server) => ["Server", server]),
    ...apps.map((app) => ["App", `${app}: ChatGPT's hosted connectors are not available`]),
    ["Hooks", hasHooks ? "each runs once an admin has trusted it" : ""],
    ["Contents", contents ? "" : "known once it is installed"],
  ];
  return table(rows.filter(([, value]) => value));
}
