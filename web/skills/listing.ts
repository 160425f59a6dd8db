import type { Extension, ExtensionOf } from "../../protocol/extensions.ts";
import type { FoundSkill } from "../../protocol/inspection.ts";
import { OUTFIT_DIRECTORY, pluginFolder, skillFolder } from "../../protocol/outfit.ts";
import { ofKind } from "../extensions/extensions.ts";
import { overriderOf } from "../extensions/scoping.tsx";

export type ListedSkill = FoundSkill & {
  /** The extension that it is, or that brings it. */
  holder?: ExtensionOf<"skill" | "plugin">;
};

const pathOf = (...folders: string[]): string => [OUTFIT_DIRECTORY, ...folders, "SKILL.md"].filter(Boolean).join("/");

/** Codex knows each by its plugin's name and its own. */
export function skillsOf(plugin: ExtensionOf<"plugin">): ListedSkill[] {
  return plugin.skills.map(({ name, description, folder }) => ({
    name: `${plugin.name.split("@")[0]}:${name}`,
    description,
    path: pathOf(pluginFolder(plugin.name), folder),
    source: "plugin",
    enabled: true,
    holder: plugin,
  }));
}

export const activePlugins = (all: Extension[]): ExtensionOf<"plugin">[] =>
  ofKind(all, "plugin").filter((plugin) => plugin.enabled && !overriderOf(all, plugin));

/** What is stored needs no sandbox and is never behind, so Codex is believed only about the rest. */
export function listSkills(all: Extension[], found: FoundSkill[]): ListedSkill[] {
  const own = ofKind(all, "skill").map((holder): ListedSkill => {
    const { name, description, enabled } = holder;
    return { name, description, enabled, path: pathOf(skillFolder(name)), source: "extension", holder };
  });
  const plugins = activePlugins(all);
  const brought = plugins.flatMap(skillsOf);
  const isUnlisted = ({ source, name }: FoundSkill): boolean =>
    source === "plugin"
      ? plugins.some((plugin) => name.startsWith(plugin.name.replace(/@.*/, ":"))) &&
        !brought.some((skill) => skill.name === name)
      : source !== "extension";
  return [...own, ...brought, ...found.filter(isUnlisted)].sort((one, other) => one.name.localeCompare(other.name));
}
