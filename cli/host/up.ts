import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "../../protocol/client.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { diagnose, type Finding, spawnRunner } from "../../runner/index.ts";
import { print, progress } from "../terminal.ts";
import { originsOf } from "./addresses.ts";
import { loadSecrets, lockDataDirectory, prepareDataDirectory } from "./data-directory.ts";
import { hostFindings } from "./doctor.ts";
import { openFront } from "./front.ts";
import { install, takeModelFromEnvironment } from "./installation.ts";
import { type Supervisor, superviseRunner } from "./supervisor.ts";

export type UpOptions = {
  data: string;
  host: string;
  port: number;
  publicUrl?: string;
  allowPrivate?: string[];
  maxTasks?: number;
  sleepAfter?: number;
};

const RUNNER_START_MS = 60_000;
const RUNNER_START_ATTEMPTS = 3;

function requireAll(findings: Finding[]): void {
  const failed = findings.filter((finding) => !finding.ok);
  if (failed.length === 0) return;
  const message = failed.map(({ name, detail }) => `${name}: ${detail}`).join("\n");
  const cures = failed.flatMap((finding) => finding.cure ?? []).join("\n");
  throw new SlipwayError("start_failed", message, cures || "Run `slipway doctor` for the whole picture.");
}

async function untilConnected(client: Client, team: string, runner: Supervisor, signal: AbortSignal): Promise<void> {
  const deadline = performance.now() + RUNNER_START_MS;
  while (performance.now() < deadline && runner.deaths() < RUNNER_START_ATTEMPTS) {
    const { runners } = await client.call("GET /teams/:team/runners", { team, signal });
    if (runners.some(({ connected }) => connected)) return;
    await sleep(25, undefined, { signal });
  }
  const hint = "Read its messages above, and run `slipway doctor`.";
  throw new SlipwayError("runner_unavailable", "The runner did not connect to the edge.", hint);
}

/** Starts each piece and puts its end on `started`. The steps that can refuse at once come first. */
async function start(
  options: UpOptions,
  started: AsyncDisposableStack,
  signal: AbortSignal,
): Promise<{ link: string; failure: Promise<never> }> {
  const model = takeModelFromEnvironment();
  requireAll(hostFindings());
  const data = prepareDataDirectory(options.data);
  started.defer(lockDataDirectory(data));
  const front = await openFront(options.host, options.port);
  started.defer(front.close);

  progress(`Starting Slipway on the data directory ${data}.`);
  const [edgeDirectory, runnerDirectory] = [path.join(data, "edge"), path.join(data, "runner")];
  const secrets = loadSecrets(data, edgeDirectory);
  for (const directory of [edgeDirectory, runnerDirectory]) fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
  const [findings, { startEdge }] = await Promise.all([diagnose(runnerDirectory), import("./edge.ts")]);
  signal.throwIfAborted();
  requireAll(findings);

  const origins = originsOf({ ...options, port: front.port });
  const variables = { ...secrets, ...(origins.public && { PUBLIC_URL: origins.public }) };
  const { allowPrivate = [] } = options;
  const edge = await startEdge(edgeDirectory, variables, allowPrivate);
  started.defer(edge.stop);
  front.forwardTo(edge.url);
  const url = origins.local;
  const { token, team, enrolmentToken } = await install({ data, url, installerToken: secrets.INSTALLER_TOKEN, model });
  signal.throwIfAborted();

  const runner = superviseRunner(() =>
    spawnRunner({
      url,
      enrolmentToken,
      dataDirectory: runnerDirectory,
      hiddenPaths: [data],
      allowPrivate,
      closedPorts: edge.innerPorts,
      localRepositories: true,
      localCodexHome: path.resolve(process.env.CODEX_HOME || path.join(os.homedir(), ".codex")),
      capacity: options.maxTasks,
      idleMs: options.sleepAfter === undefined ? undefined : options.sleepAfter * 1000,
    }),
  );
  started.defer(runner.stop);
  const client = new Client({ url, token });
  await untilConnected(client, team, runner, signal);
  return { link: (await client.call("POST /sign-in-links", {})).url, failure: edge.failure };
}

/** Runs the embedded edge and one runner until a signal comes, then ends them in the reverse order. */
export async function up(options: UpOptions): Promise<void> {
  const stopping = new AbortController();
  const stopped = once(stopping.signal, "abort");
  // These stay installed: npm passes on a signal that the whole group has had already.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stopping.abort());

  await using started = new AsyncDisposableStack();
  try {
    const { link, failure } = await start(options, started, stopping.signal);
    print(`Slipway is ready: ${link}`);
    progress("Open that link to sign in. It works once; `npx slipway link` prints another. Ctrl-C stops Slipway.");
    await Promise.race([stopped, failure]);
  } catch (error) {
    if (!stopping.signal.aborted) throw error;
  }
  progress("Stopping Slipway.");
}
