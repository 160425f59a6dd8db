import type { Command } from "commander";
import { SlipwayError } from "../protocol/errors.ts";
import type { Skills } from "../protocol/files.ts";
import type { Reference } from "../protocol/messages.ts";
import type { Connection } from "./connection.ts";
import { notEmpty, repeatable, wrongUsage } from "./flags.ts";

export type ReferenceFlags = { file?: string[]; skill?: string[]; plugin?: string[] };

/** A task's workspace, or the one that an environment's new tasks get. */
export type Workspace = { task: string } | { environment: string };

export function withReferenceFlags(command: Command): Command {
  return command
    .option("--file <path>", "point Codex to a file or directory of the repository (repeatable)", repeatable(notEmpty))
    .option("--skill <name>", "use a skill that `slipway skill list` shows (repeatable)", repeatable(notEmpty))
    .option("--plugin <name>", "use a plugin that `slipway plugin list` shows (repeatable)", repeatable(notEmpty));
}

/** For a command that takes either a task or `--env`. */
export function workspaceOf(task: string | undefined, environment: string | undefined): Workspace {
  if (task) return { task };
  if (environment) return { environment };
  throw wrongUsage("Neither a task nor an environment is named.", "Give a task's id, or --env NAME.");
}

export function readSkills(edge: Connection, workspace: Workspace): Promise<Skills> {
  return "task" in workspace
    ? edge.call("GET /teams/:team/tasks/:task/skills", edge.at(workspace.task))
    : edge.call("GET /teams/:team/environments/:environment/skills", { team: edge.team, ...workspace });
}

function pluginReference(plugins: Skills["plugins"], given: string): Reference {
  const names = plugins.map(({ name }) => name);
  const [name, ...others] = names.filter((each) => each === given || each.startsWith(`${given}@`));
  if (!name) {
    const hint = names.length > 0 ? `It has ${names.join(", ")}.` : "`slipway plugin list` shows what is installed.";
    throw new SlipwayError("not_found", `The task has no plugin "${given}".`, hint);
  }
  if (others.length === 0) return { kind: "plugin", name };
  throw wrongUsage(`${others.length + 1} plugins fit "${given}".`, `Give ${[name, ...others].join(" or ")}.`);
}

export async function findReferences(
  edge: Connection,
  { file = [], skill = [], plugin = [] }: ReferenceFlags,
  workspace: Workspace,
): Promise<Reference[] | undefined> {
  const references = file.map((path): Reference => ({ kind: "file", path }));
  const { skills, plugins } =
    skill.length + plugin.length > 0 ? await readSkills(edge, workspace) : { skills: [], plugins: [] };
  for (const given of skill) {
    const [match, ...others] = skills.filter(({ name, path }) => name === given || path === given);
    if (!match) {
      const list = `slipway skill list ${"task" in workspace ? workspace.task : `--env ${workspace.environment}`}`;
      throw new SlipwayError("not_found", `There is no skill "${given}".`, `\`${list}\` shows them.`);
    }
    if (others.length > 0) {
      const paths = [match, ...others].map(({ path }) => path);
      throw wrongUsage(`${paths.length} skills are named "${given}".`, `Name one by its path: ${paths.join(" or ")}`);
    }
    references.push({ kind: "skill", name: match.name, path: match.path });
  }
  references.push(...plugin.map((given) => pluginReference(plugins, given)));
  return references.length > 0 ? references : undefined;
}
