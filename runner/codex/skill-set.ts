import { z } from "zod";
import type { CodexConfig } from "../../protocol/turn-options.ts";
import type { Agent } from "./agent.ts";

const GivenSkills = z.looseObject({ config: z.array(z.looseObject({})).default([]) }).catch({ config: [] });

/**
 * The configuration under which only the `wanted` skills stay on, and those of them that the directory lacks. Codex
 * has no list of what to keep, so every other skill that it finds there is switched off by name.
 */
export async function keepingSkills(
  agent: Agent,
  directory: string,
  config: CodexConfig,
  wanted: string[],
): Promise<{ config: CodexConfig; missing: string[] }> {
  const found = new Set(await agent.skillsIn(directory));
  const off = [...found].filter((name) => !wanted.includes(name)).map((name) => ({ name, enabled: false }));
  const given = GivenSkills.parse(config.skills);
  return {
    config: { ...config, skills: { ...given, config: [...given.config, ...off] } },
    missing: wanted.filter((name) => !found.has(name)),
  };
}
