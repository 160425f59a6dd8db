import { z } from "zod";
import { dotted, leavesOf } from "../../protocol/config-values.ts";
import type { EffectiveValue, FoundHook, FoundHooks, FoundSkill, FoundSkills } from "../../protocol/inspection.ts";
import { OUTFIT_DIRECTORY, type Outfit } from "../../protocol/outfit.ts";
import type { AppServer } from "../codex/app-server.ts";
import type { Workspace } from "../snapshots/workspace.ts";

// The skills, hooks and values that Codex finds in a workspace.

const LISTED = 1000;

const Text = z.string().transform((text) => text.slice(0, 1000));
const Path = z.string().max(4096);
const Errors = z.array(z.object({ path: Path, message: Text }));

const Skill = z.object({
  name: Text,
  description: Text,
  path: Path,
  scope: Text,
  enabled: z.boolean(),
  pluginId: Text.nullish(),
});
const SkillLists = z.object({ data: z.array(z.object({ skills: z.array(Skill), errors: Errors })) });

const Hook = z.object({
  key: Text,
  eventName: Text,
  handlerType: Text,
  // Nobody should trust what they could not read in full.
  command: z.string().max(64_000).optional(),
  server: Text.optional(),
  tool: Text.optional(),
  matcher: Text.nullable(),
  sourcePath: Path,
  source: Text,
  currentHash: Text,
  isManaged: z.boolean(),
});
const HookLists = z.object({
  data: z.array(z.object({ hooks: z.array(Hook), warnings: z.array(Text), errors: Errors })),
});

const Reading = z.object({
  config: z.record(z.string(), z.unknown()),
  origins: z.record(z.string(), z.object({ name: z.object({ type: z.string() }) })),
});

const SKILL_SOURCES: Record<string, FoundSkill["source"]> = { repo: "repository", system: "codex" };
const HOOK_SOURCES: Record<string, FoundHook["source"]> = {
  system: "extension",
  project: "repository",
  plugin: "plugin",
};
/** The edge tells the scopes within `team` apart. */
const LAYERS: Record<string, EffectiveValue["layer"]> = { system: "team", project: "repository" };

export const eventOf = (name: string): string => name.replace(/^./, (initial) => initial.toUpperCase());

/** Has an app-server take up the workspace's roots, skills and plugins as they are now. */
export async function readSkills(
  appServer: AppServer,
  { outfit, repository }: Workspace,
  directory = repository,
): Promise<{ skills: z.infer<typeof Skill>[]; faults: FoundSkills["faults"] }> {
  const extraRoots = outfit.skillRoots.map((root) => (root.startsWith("/") ? root : `${repository}/${root}`));
  await appServer.call("skills/extraRoots/set", { extraRoots });
  const { data } = SkillLists.parse(await appServer.call("skills/list", { cwds: [directory], forceReload: true }));
  const skills = data.flatMap((list) => list.skills).slice(0, LISTED);
  return {
    skills: skills.map((skill) => ({ ...skill, enabled: skill.enabled && !outfit.skillsOff.includes(skill.name) })),
    faults: data.flatMap(({ errors }) => errors).slice(0, LISTED),
  };
}

export async function findSkills(appServer: AppServer, workspace: Workspace): Promise<FoundSkills> {
  const { skills, faults } = await readSkills(appServer, workspace);
  const sourceOf = ({ pluginId, path, scope }: z.infer<typeof Skill>): FoundSkill["source"] => {
    if (pluginId) return "plugin";
    return path.startsWith(`${OUTFIT_DIRECTORY}/`) ? "extension" : (SKILL_SOURCES[scope] ?? "other");
  };
  return { skills: skills.map((skill) => ({ ...skill, source: sourceOf(skill) })), faults };
}

/** Trust is given to each thread, so Codex's own list does not know of it. */
function trustOf({ isManaged, key, currentHash }: z.infer<typeof Hook>, { trustedHooks }: Outfit): FoundHook["trust"] {
  if (isManaged || trustedHooks[key] === currentHash) return "trusted";
  return Object.hasOwn(trustedHooks, key) ? "changed" : "untrusted";
}

export async function findHooks(appServer: AppServer, workspace: Workspace, directory?: string): Promise<FoundHooks> {
  const cwds = [directory ?? workspace.repository];
  const { data } = HookLists.parse(await appServer.call("hooks/list", { cwds }));
  const describe = (hook: z.infer<typeof Hook>): FoundHook => ({
    key: hook.key,
    event: eventOf(hook.eventName),
    matcher: hook.matcher,
    command: hook.command ?? [hook.handlerType, hook.server, hook.tool].filter(Boolean).join(" "),
    source: HOOK_SOURCES[hook.source] ?? "other",
    path: hook.sourcePath,
    hash: hook.currentHash,
    trust: trustOf(hook, workspace.outfit),
  });
  const faults = data.flatMap(({ errors, warnings }) => [
    ...errors,
    ...warnings.map((message) => ({ path: "", message })),
  ]);
  return { hooks: data.flatMap(({ hooks }) => hooks.slice(0, LISTED).map(describe)), faults: faults.slice(0, LISTED) };
}

export async function readConfiguration(appServer: AppServer, cwd: string): Promise<{ values: EffectiveValue[] }> {
  const { config, origins } = Reading.parse(await appServer.call("config/read", { cwd }));
  // A list has an origin for each of its items.
  const byKey = new Map(Object.entries(origins).map(([key, { name }]) => [key.replace(/\.0(\..*)?$/, ""), name.type]));
  const values = leavesOf(config).flatMap(({ path, value }) => {
    const origin = byKey.get(path.join(".")) ?? byKey.get(dotted(path));
    return value === null ? [] : { path, value, layer: origin ? (LAYERS[origin] ?? "slipway") : "codex" };
  });
  return { values: values.slice(0, 5 * LISTED) };
}
