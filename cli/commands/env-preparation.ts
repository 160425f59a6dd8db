import type { Command } from "commander";
import { connect } from "../connection.ts";
import { environmentCommand, JSON_FLAG, type JsonFlag, notEmpty } from "../flags.ts";
import { breakSilence, indented, print, printJson, progress } from "../terminal.ts";
import { followBuild } from "./env-builds.ts";

async function propose(environment: string, { apply, json }: JsonFlag & { apply?: boolean }): Promise<void> {
  const edge = await connect();
  const address = { team: edge.team, environment };
  using _ = breakSilence("Still fetching the repository");
  const proposal = await edge.call("POST /teams/:team/environments/:environment/proposal", address);
  const { found, ...body } = proposal;
  const change = { ...body, checks: body.checks.length > 0 ? body.checks : undefined };
  if (apply && found.length > 0)
    await edge.call("PATCH /teams/:team/environments/:environment", { ...address, body: change });
  if (json) return printJson(proposal);
  if (found.length === 0)
    return progress(`No lock file was recognised. Codex can work it out: slipway env prepare ${environment}`);
  const sections = {
    Found: found.map(({ tool, file }) => `${tool}: ${file}`).join("\n"),
    Setup: body.setup,
    Maintenance: body.maintenance,
    Checks: body.checks.join("\n") || "None",
  };
  print(
    Object.entries(sections)
      .map(([heading, text]) => `${heading}\n${indented(text.trim())}`)
      .join("\n\n"),
  );
  progress(
    apply ? `That is now the draft. Next: slipway env build ${environment}` : "Add --apply to make that the draft.",
  );
}

async function prepare(environment: string, prompt: string | undefined): Promise<void> {
  const edge = await connect();
  const { team } = edge;
  const started = await edge.call("POST /teams/:team/environments/:environment/preparations", {
    team,
    environment,
    body: { prompt },
  });
  await followBuild(edge, started);
  const { task } = await edge.call("GET /teams/:team/builds/:build", { team, build: started.id });
  if (!task) return;
  print(`Codex is preparing ${environment} in task ${task}: ${edge.pageOf(task)}`);
  progress(`To answer it: slipway exec resume ${task}`);
  progress(
    `What it proposes is built by itself. Then: slipway env report ${environment}, and slipway env publish ${environment}`,
  );
}

export function addPreparationCommands(env: Command): void {
  environmentCommand(env, "propose")
    .description("work out setup, maintenance and checks from the lock files")
    .option("--apply", "replace those parts of the draft")
    .option(...JSON_FLAG)
    .action(propose);
  environmentCommand(env, "prepare")
    .description("start a task in which Codex works out setup and checks")
    .argument("[prompt]", "what Codex should know", notEmpty)
    .action(prepare);
}
