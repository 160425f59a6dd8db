import { type Command, Option } from "commander";
import { connect } from "../connection.ts";
import { notEmpty } from "../flags.ts";
import { readSkills, workspaceOf } from "../references.ts";
import { oneLine, print, printJson, progress, table } from "../terminal.ts";

async function list(task: string | undefined, { env, json }: { env?: string; json?: boolean }): Promise<void> {
  const workspace = workspaceOf(task, env);
  const { skills } = await readSkills(await connect(), workspace);
  if (json) return printJson({ skills });
  if (skills.length === 0) return progress("There is no skill. Codex finds them in the repository's .agents/skills.");
  const rows = skills.map(({ name, scope, description }) => [name, scope, oneLine(description, 100)]);
  print(table([["NAME", "SCOPE", "DESCRIPTION"], ...rows]));
}

export function addSkillCommands(program: Command): void {
  program
    .command("skill")
    .description("the skills that a message can name")
    .command("list")
    .description("list the skills of a task, or of an environment's new tasks")
    .argument("[task]", "the task's id", notEmpty)
    .addOption(new Option("--env <name>", "the published environment").env("SLIPWAY_ENV"))
    .option("--json", "print JSON")
    .action(list);
}
