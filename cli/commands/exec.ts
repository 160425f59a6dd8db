import { type Command, Option } from "commander";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import type { Turn } from "../../protocol/tasks.ts";
import { Connection } from "../connection.ts";
import { describeTurn } from "../descriptions.ts";
import { jsonLines, openingLines } from "../exec/json-lines.ts";
import { Narration } from "../exec/narration.ts";
import { withPrompt } from "../exec/prompt.ts";
import { stepsOf } from "../exec/steps.ts";
import { notEmpty } from "../flags.ts";
import { breakSilence, exit, printJson, printVerbatim, progress } from "../terminal.ts";

type Flags = { env?: string; branch?: string; json?: boolean };
type Started = { edge: Connection; task: string; turn: number };

/** A launcher passes on the Ctrl-C that the terminal has sent to the whole group, so one press arrives twice. */
const ECHO_MS = 300;

/** The first Ctrl-C stops the turn, also one that is only being sent. The second leaves without waiting. */
function stopOnInterrupt(starting: Promise<Started>): void {
  let firstAt: number | undefined;
  process.on("SIGINT", () => {
    if (firstAt !== undefined) {
      if (performance.now() - firstAt > ECHO_MS) void exit(1);
      return;
    }
    firstAt = performance.now();
    progress("Stopping the turn. Ctrl-C again leaves without waiting.");
    starting
      .then(({ edge, task }) => edge.call("POST /teams/:team/tasks/:task/stop", { team: edge.team, task }))
      .catch((error: unknown) => progress(`The turn could not be stopped: ${messageOf(error)}`));
  });
}

function conclude(task: string, turn: Turn): void {
  if (turn.status === "completed") {
    progress(describeTurn(turn));
    if (turn.changes) progress(`Read the changes: slipway task diff ${task}`);
    return;
  }
  const name = `Turn ${turn.number} of task ${task}`;
  const next = `The task keeps your prompt and its files. To go on: slipway exec resume ${task} "PROMPT"`;
  if (!turn.problem || turn.problem.code === "stopped") throw new SlipwayError("stopped", `${name} was stopped.`, next);
  const { code, message, hint } = turn.problem;
  const outcome = turn.status === "failed" ? "failed" : "was interrupted";
  // The exit status tells failed work from wrong usage by the code.
  const workCode = code === "invalid_request" ? "internal" : code;
  throw new SlipwayError(workCode, `${name} ${outcome}. ${message}`, `${hint}\n${next}`);
}

async function report({ edge, task, turn }: Started, json: boolean): Promise<void> {
  progress(`Task ${task}, turn ${turn}: ${edge.pageOf(task)}`);
  if (json) for (const line of openingLines(task)) printJson(line, 0);
  using _ = breakSilence("Still waiting for the turn");
  const translate = jsonLines();
  const narration = new Narration({ items: !json });
  const steps = stepsOf(edge.watchTask(task, turn), turn, (position) =>
    edge.call("GET /teams/:team/tasks/:task/entries/:position", { team: edge.team, task, position: String(position) }),
  );
  for await (const step of steps) {
    if (json) for (const line of translate(step)) printJson(line, 0);
    for (const line of narration.linesFor(step)) progress(line);
    if (step.type !== "ended" || step.body.kind !== "turnEnd") continue;
    if (narration.answer && step.body.turn.status === "completed")
      printVerbatim(narration.answer.replace(/\n?$/, "\n"));
    conclude(task, step.body.turn);
  }
}

async function run(
  argument: string | undefined,
  flags: Flags,
  send: (prompt: string) => Promise<Started>,
): Promise<void> {
  const started = await withPrompt(argument, (prompt) => {
    const starting = send(prompt);
    stopOnInterrupt(starting);
    return starting;
  });
  await report(started, flags.json ?? false);
}

function start(argument: string | undefined, flags: Flags): Promise<void> {
  return run(argument, flags, async (prompt) => {
    const { env: environment, branch } = flags;
    if (!environment) {
      const hint = "Give --env NAME, or set SLIPWAY_ENV. `slipway env list` shows the names.";
      throw new SlipwayError("invalid_request", "No environment is named.", hint);
    }
    const edge = new Connection();
    const { id } = await edge.call("POST /teams/:team/tasks", {
      team: edge.team,
      body: { environment, prompt, branch },
    });
    return { edge, task: id, turn: 1 };
  });
}

function resume(task: string, argument: string | undefined, _: unknown, command: Command): Promise<void> {
  const flags: Flags = command.optsWithGlobals();
  return run(argument, flags, async (prompt) => {
    if (flags.branch) progress("--branch has no effect on a follow-up: the task keeps its files.");
    const edge = new Connection();
    const input = { team: edge.team, task, body: { prompt } };
    const { turn } = await edge.call("POST /teams/:team/tasks/:task/messages", input);
    return { edge, task, turn };
  });
}

export function addExecCommand(program: Command): void {
  const promptArgument = ["[prompt]", "what to do; without it, or as -, standard input"] as const;
  const exec = program
    .command("exec")
    .description("start a task, and wait for its turn to end")
    .argument(...promptArgument)
    .addOption(new Option("--env <name>", "the published environment").env("SLIPWAY_ENV"))
    .option("--branch <branch>", "the branch to start from; the default is the remote's own", notEmpty)
    .option("--json", "print the JSON Lines of codex exec --json")
    .action(start);
  exec
    .command("resume")
    .description("send a follow-up to a task")
    .argument("<task>", "the task's id", notEmpty)
    .argument(...promptArgument)
    .configureHelp({ showGlobalOptions: true })
    .action(resume);
}
