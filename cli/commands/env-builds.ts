import type { Command } from "commander";
import type { Build, LiveBuild } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { type Connection, connect } from "../connection.ts";
import { buildTable, describeReport } from "../descriptions/builds.ts";
import { describeBase } from "../descriptions/environments.ts";
import { environmentCommand, JSON_FLAG, type JsonFlag, wholeNumber } from "../flags.ts";
import { awaitPublication } from "../follow-cases.ts";
import { runSession } from "../pty/session.ts";
import { breakSilence, duration, print, printJson, printVerbatim, progress } from "../terminal.ts";

/** Writes each stretch of the log once, also across a reconnect, and gives the build as it ended. */
async function streamLog(edge: Connection, build: string, write = printVerbatim): Promise<LiveBuild> {
  using _ = breakSilence("Still waiting for the build");
  const printed = new Map<string, number>();
  for await (const { head, entries } of edge.watchBuild(build)) {
    for (const { id, text } of entries) {
      const length = printed.get(id) ?? 0;
      if (text.length <= length) continue;
      write(text.slice(length));
      printed.set(id, text.length);
    }
    if (head.endedAt !== null) return head;
  }
  throw new Error("The build's log ended before the build did.");
}

/** Streams a build's log, and throws unless it succeeds. */
export async function followBuild(
  edge: Connection,
  { id, number, environment }: Pick<Build, "id" | "number" | "environment">,
): Promise<LiveBuild> {
  progress(`Started build ${number} of ${environment}. It goes on if you leave.`);
  const ended = await streamLog(edge, id);
  const { problem, base, checks, hasTerminal, createdAt, endedAt } = ended;
  if (problem) {
    const hint = hasTerminal
      ? `${problem.hint} To look around: slipway env shell ${environment} ${number}`
      : problem.hint;
    throw SlipwayError.from({ ...problem, message: `Build ${number} failed. ${problem.message}`, hint });
  }
  const took = duration((endedAt ?? createdAt) - createdAt);
  progress(`Build ${number} succeeded after ${took}${base ? `, from ${describeBase(base)}` : ""}.`);
  if (checks === "failed") progress(`A check fails in it: slipway env report ${environment} ${number}`);
  return ended;
}

async function build(environment: string): Promise<void> {
  const edge = await connect();
  await followBuild(
    edge,
    await edge.call("POST /teams/:team/environments/:environment/builds", { team: edge.team, environment }),
  );
  progress(`Next: slipway env publish ${environment}`);
}

async function rebuild(environment: string): Promise<void> {
  const edge = await connect();
  const { team } = edge;
  const { id, number } = await followBuild(
    edge,
    await edge.call("POST /teams/:team/environments/:environment/rebuilds", { team, environment }),
  );
  const { publishedAt, checks } = await edge.call("GET /teams/:team/builds/:build", { team, build: id });
  const { runs } = await edge.call("GET /teams/:team/environments/:environment/case-runs", { team, environment });
  const awaited = runs.find(({ build, publication }) => build === number && publication);
  if (awaited) await awaitPublication(edge, environment, awaited.number);
  if (awaited || publishedAt) return progress(`Published build ${number}.`);
  const why = checks === "failed" ? "a check failed" : "another was published meanwhile";
  const hint = `To use it all the same: slipway env publish ${environment} ${number}`;
  throw new SlipwayError("not_publishable", `Build ${number} was not published, since ${why}.`, hint);
}

async function list(environment: string, { json }: JsonFlag): Promise<void> {
  const edge = await connect();
  const address = { team: edge.team, environment };
  const { builds } = await edge.call("GET /teams/:team/environments/:environment/builds", address);
  if (json) return printJson({ builds });
  if (builds.length === 0) return progress(`There is no build yet: slipway env build ${environment}`);
  print(buildTable(builds, (await edge.call("GET /teams/:team/environments/:environment", address)).published?.number));
}

async function log(edge: Connection, address: { build: string }, { json }: JsonFlag): Promise<void> {
  const stretches: string[] = [];
  const ended = await streamLog(edge, address.build, json ? (text) => void stretches.push(text) : undefined);
  if (json) printJson({ build: ended, log: stretches.join("") });
}

type BuildAction<Flags> = (
  edge: Connection,
  address: { team: string; build: string },
  flags: Flags,
) => Promise<unknown>;

/** Adds a command about one build of an environment. */
function buildCommand<Flags>(env: Command, name: string, description: string, act: BuildAction<Flags>): Command {
  return environmentCommand(env, name)
    .description(description)
    .argument("[build]", "the build's number; the default is the newest", wholeNumber(1))
    .action(async (environment: string, number: number | undefined, flags: Flags) => {
      const edge = await connect();
      const { team } = edge;
      const { builds } = await edge.call("GET /teams/:team/environments/:environment/builds", { team, environment });
      const found = builds.find((each) => each.number === (number ?? each.number));
      if (!found)
        throw new SlipwayError(
          "not_found",
          `${environment} lists no build ${number ?? "yet"}.`,
          `See slipway env builds ${environment}`,
        );
      await act(edge, { team, build: found.id }, flags);
    });
}

export function addBuildCommands(env: Command): void {
  environmentCommand(env, "build").description("build the draft, and stream the log").action(build);
  environmentCommand(env, "rebuild")
    .description("build the published version again, and publish that if its checks pass")
    .action(rebuild);
  environmentCommand(env, "builds")
    .description("list builds and versions")
    .option(...JSON_FLAG)
    .action(list);
  buildCommand(env, "log", "print a build's log, until it ends", log).option(
    JSON_FLAG[0],
    "print the build and its log as JSON, at its end",
  );
  buildCommand<JsonFlag>(
    env,
    "report",
    "show what a build did, and what is unfinished",
    async (edge, address, { json }) => {
      const found = await edge.call("GET /teams/:team/builds/:build", address);
      if (json) return printJson(found);
      const body = found.report
        ? describeReport(found.report)
        : (found.problem?.message ?? "Its report comes when it ends.");
      print(`Build ${found.number} of ${found.environment}: ${found.status}\n\n${body}`);
    },
  ).option(...JSON_FLAG);
  buildCommand(env, "cancel", "cancel a build", async (edge, address) => {
    print(`Cancelled build ${(await edge.call("POST /teams/:team/builds/:build/cancel", address)).number}.`);
  });
  buildCommand(env, "shell", "open a shell among the files of a failed build", async (edge, { build: id }) => {
    const greeting = "Nothing that you change here is kept. Ctrl-] leaves.";
    const ending = await runSession(edge.buildShellSocket(id), { how: "opened", isShell: true, greeting });
    if (typeof ending !== "string") process.exitCode = ending.status ?? 1;
  });
}
