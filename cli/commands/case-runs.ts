import { type Command, Option } from "commander";
import type { CaseRun } from "../../protocol/cases.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { type Connection, connect } from "../connection.ts";
import { caseRunTable, describeCaseRun } from "../descriptions/cases.ts";
import { commaList, JSON_FLAG, type JsonFlag, notEmpty, wholeNumber } from "../flags.ts";
import { followRun, readRun } from "../follow-cases.ts";
import { print, printJson, progress } from "../terminal.ts";

export type CaseFlags = JsonFlag & { env: string };

type RunFlags = CaseFlags & {
  build?: number;
  model?: string;
  effort?: string;
  /** False is `--no-skills`. */
  skills?: string[] | false;
  detach?: boolean;
};

/** Adds a command about an environment's cases. */
export function caseCommand(cases: Command, name: string, description: string): Command {
  const environment = new Option("--env <name>", "the environment").env("SLIPWAY_ENV").argParser(notEmpty);
  return cases.command(name).description(description).addOption(environment.makeOptionMandatory());
}

const listRuns = (edge: Connection, environment: string) =>
  edge.call("GET /teams/:team/environments/:environment/case-runs", { team: edge.team, environment });

function show(run: CaseRun, { json }: JsonFlag): void {
  if (json) printJson(run);
  else print(describeCaseRun(run) + (run.problem ? ` ${run.problem.message}` : ""));
}

async function start(flags: RunFlags): Promise<void> {
  const { env: environment, build, model, effort, skills, detach, json } = flags;
  const edge = await connect();
  const body = { build, model, effort, skills: skills === false ? [] : skills };
  const address = { team: edge.team, environment };
  const started = await edge.call("POST /teams/:team/environments/:environment/case-runs", { ...address, body });
  if (detach) return json ? printJson(started) : print(String(started.number));
  progress(`Started run ${started.number}, on build ${started.build} of ${environment}. It goes on if you leave.`);
  const ended = await followRun(edge, environment, started.number);
  show(ended, flags);
  if (ended.status !== "passed") process.exitCode = 1;
}

async function list({ env, json }: CaseFlags): Promise<void> {
  const listed = await listRuns(await connect(), env);
  if (json) printJson(listed);
  else if (listed.runs.length > 0) print(caseRunTable(listed.runs));
  else progress(`The cases have not run yet: slipway case run --env ${env}`);
}

async function newestRun(edge: Connection, environment: string): Promise<number> {
  const [newest] = (await listRuns(edge, environment)).runs;
  if (newest) return newest.number;
  const hint = `Run them: slipway case run --env ${environment}`;
  throw new SlipwayError("not_found", `The cases of ${environment} have not run yet.`, hint);
}

async function report(number: number | undefined, flags: CaseFlags): Promise<void> {
  const edge = await connect();
  show(await readRun(edge, flags.env, number ?? (await newestRun(edge, flags.env))), flags);
}

async function cancel(number: number | undefined, { env: environment }: CaseFlags): Promise<void> {
  const edge = await connect();
  const run = String(number ?? (await newestRun(edge, environment)));
  const address = { team: edge.team, environment, run };
  await edge.call("POST /teams/:team/environments/:environment/case-runs/:run/cancel", address);
  print(`Cancelled run ${run}.`);
}

export function addCaseRunCommands(cases: Command): void {
  const RUN = ["[run]", "its number; the default is the newest"] as const;
  caseCommand(cases, "run", "run the cases, and show them against the last run; the status is 1 unless all pass")
    .option("--build <n>", "the default is the published one", wholeNumber(1))
    .option("-m, --model <model>", "one that `slipway model list --env NAME` shows", notEmpty)
    .option("--effort <effort>", "a reasoning effort of that model", notEmpty)
    .option("--skills <names>", "only these skills stay on, with commas between them", commaList(notEmpty))
    .option("--no-skills", "switch every skill off")
    .option("--detach", "print the run's number, and do not wait")
    .option(...JSON_FLAG)
    .action(start);
  caseCommand(cases, "runs", "list the runs, the newest first")
    .option(...JSON_FLAG)
    .action(list);
  caseCommand(cases, "report", "show a run against the one before it")
    .argument(...RUN, wholeNumber(1))
    .option(...JSON_FLAG)
    .action(report);
  caseCommand(cases, "cancel", "cancel a run, and stop its tasks")
    .argument(...RUN, wholeNumber(1))
    .action(cancel);
}
