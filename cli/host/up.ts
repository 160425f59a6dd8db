import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "../../protocol/client.ts";
import { DeploymentVariables, parseSettings } from "../../protocol/deployment.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Runner } from "../../protocol/runners.ts";
import { diagnose, spawnRunner } from "../../runner/index.ts";
import { wrongUsage } from "../flags.ts";
import { print } from "../terminal.ts";
import { originsOf } from "./addresses.ts";
import { lockDataDirectory, prepareDataDirectory, runnerDirectoryIn } from "./data-directory.ts";
import { hostFindings, requireAll } from "./doctor.ts";
import { type Front, openFront } from "./front.ts";
import { type CapacityFlags, capacityOptions } from "./host-flags.ts";
import { install, takeModelFromEnvironment } from "./installation.ts";
import { announce, type LogFlags, startLog } from "./log.ts";
import { loadSecrets, masterKeyDigest, retireOldKeys } from "./secrets.ts";
import { onEndingSignal, takeNotifier } from "./signals.ts";
import { readStamp, writeStamp } from "./stamp.ts";
import { type Supervisor, superviseRunner, windDown } from "./supervisor.ts";
import { clearTokenFile, writeTokenFile } from "./token-file.ts";

export type UpOptions = CapacityFlags &
  LogFlags & {
    data: string;
    host: string;
    port: number;
    publicUrl?: string;
    previewDomain?: string;
    allowPrivate?: string[];
    /** False for the edge alone. */
    runner: boolean;
    runnerSilence?: number;
    memoryRest?: number;
    enrolmentFile?: string;
    rotateKeys?: boolean;
    drainTime?: number;
    link: boolean;
  };

const RUNNER_START_MS = 60_000;
const RUNNER_START_ATTEMPTS = 3;

/** Other runners may be there first. Only the one that `up` starts takes local paths as repositories. */
const isOwn = ({ connected, profile }: Runner): boolean => connected && profile?.localRepositories === true;

/** Waits until the runner has connected or been shut out, and says so whenever it will take no work. */
async function awaitRunner(client: Client, team: string, runner: Supervisor, signal: AbortSignal): Promise<void> {
  let isShutOut = false;
  void runner.ended.then((ending) => {
    isShutOut = ending === "shutOut";
    if (isShutOut) announce("Slipway goes on without a runner of its own. Its next start enrols a new one.");
  });
  const deadline = performance.now() + RUNNER_START_MS;
  while (performance.now() < deadline && runner.deaths() < RUNNER_START_ATTEMPTS) {
    const own = (await client.call("GET /teams/:team/runners", { team, signal })).runners.find(isOwn);
    if (own?.status === "draining" || own?.status === "drained") {
      announce(`This machine's runner takes no work until: slipway runner resume ${own.id}`);
    }
    if (own || isShutOut) return;
    await sleep(25, undefined, { signal });
  }
  const hint = "Read its messages above, and run `slipway doctor`.";
  throw new SlipwayError("runner_unavailable", "The runner did not connect to the edge.", hint);
}

function variablesOf(
  { previewDomain, runnerSilence, memoryRest }: UpOptions,
  publicUrl: string | undefined,
  level: string,
): Record<string, string> {
  const { CHATGPT_ISSUER = "", CHATGPT_API = "" } = process.env;
  const variables = {
    CHATGPT_ISSUER,
    CHATGPT_API,
    PUBLIC_URL: publicUrl ?? "",
    PREVIEW_DOMAIN: previewDomain ?? "",
    RUNNER_SILENCE_MS: runnerSilence ? String(runnerSilence * 1000) : "",
    MEMORY_REST_MS: memoryRest ? String(memoryRest * 1000) : "",
    LOG_LEVEL: level,
  };
  parseSettings(DeploymentVariables, variables, "Correct it, or unset it.");
  return variables;
}

type Running = { address: string; front: Front; runner: Supervisor | undefined; failure: Promise<never> };

/** Starts each piece and puts its end on `started`. The steps that can refuse at once come first. */
async function start(options: UpOptions, started: AsyncDisposableStack, signal: AbortSignal): Promise<Running> {
  const log = startLog(options, "warn");
  const model = takeModelFromEnvironment();
  requireAll(hostFindings(options.runner ? ["edge", "runner"] : ["edge"]));
  const data = prepareDataDirectory(options.data);
  started.defer(lockDataDirectory(data));
  const { key, restoredAt } = readStamp(data) ?? {};
  const front = await openFront(options.host, options.port);
  started.defer(front.close);
  const origins = originsOf({ ...options, port: front.port });
  const variables = variablesOf(options, origins.public, log.level);
  const { enrolmentFile, allowPrivate = [], rotateKeys: rotates = false } = options;
  if (enrolmentFile) clearTokenFile(enrolmentFile);

  announce(`Starting Slipway on the data directory ${data}.`);
  const edgeDirectory = path.join(data, "edge");
  const secrets = loadSecrets(data, { isUsed: fs.existsSync(edgeDirectory), key, rotates });
  writeStamp(data, { key: masterKeyDigest(secrets), restoredAt });
  fs.mkdirSync(edgeDirectory, { recursive: true, mode: 0o700 });
  const trial = options.runner ? diagnose(runnerDirectoryIn(data)) : [];
  const [findings, { startEdge }] = await Promise.all([trial, import("./edge.ts")]);
  signal.throwIfAborted();
  requireAll(findings);

  const { rotatedAt: _, ...keys } = secrets;
  const edge = await startEdge(edgeDirectory, { ...keys, ...variables }, allowPrivate);
  started.defer(edge.stop);
  front.forwardTo(edge.url);
  started.defer(front.finish);
  const url = origins.local;
  const { token, team, enrolmentToken } = await install({
    data,
    url,
    installerToken: keys.INSTALLER_TOKEN,
    model,
    restoredAt,
  });
  if (restoredAt) {
    writeStamp(data, { key: masterKeyDigest(secrets) });
    announce("This data has been restored, so runners on other machines have to enrol again.");
  }
  signal.throwIfAborted();

  const client = new Client({ url, token });
  await retireOldKeys(data, secrets, client);
  if (enrolmentFile) {
    const body = { pool: "team", reusable: false } as const;
    writeTokenFile(enrolmentFile, (await client.call("POST /teams/:team/enrolment-tokens", { team, body })).token);
  }
  let runner: Supervisor | undefined;
  if (options.runner) {
    runner = superviseRunner(() =>
      spawnRunner({
        url,
        enrolmentToken,
        dataDirectory: runnerDirectoryIn(data),
        hiddenPaths: [data],
        allowPrivate,
        closedPorts: edge.innerPorts,
        localRepositories: true,
        log,
        localCodexHome: path.resolve(process.env.CODEX_HOME || path.join(os.homedir(), ".codex")),
        ...capacityOptions(options),
      }),
    );
    started.defer(runner.stop);
    await awaitRunner(client, team, runner, signal);
  } else if (!enrolmentFile) {
    announce("This install has no runner of its own. `slipway runner enrol` adds one.");
  }
  const address = options.link ? (await client.call("POST /sign-in-links", {})).url : (origins.public ?? url);
  return { address, front, runner, failure: edge.failure };
}

/** A bad setting ends with the status of a bad flag, after which a service is not started again. */
const asUsage = (error: unknown): unknown =>
  error instanceof SlipwayError && error.code === "misconfigured" ? wrongUsage(error.message, error.hint) : error;

/** Runs the embedded edge and its runner until a signal comes, then ends them in the reverse order. */
export async function up(options: UpOptions): Promise<void> {
  const { drainTime } = options;
  const tellSystemd = takeNotifier();
  const stopping = new AbortController();
  const stopped = once(stopping.signal, "abort");
  let running: Running | undefined;
  onEndingSignal((count) => {
    running?.front.beginStopping();
    if (running?.runner && drainTime) windDown(running.runner, count, drainTime * 1000);
    stopping.abort();
  });

  await using started = new AsyncDisposableStack();
  try {
    running = await start(options, started, stopping.signal);
    const isEnding = stopping.signal.aborted;
    print(`Slipway is ready: ${running.address}`);
    if (options.link)
      announce("Open that link to sign in. It works once; `npx slipway link` prints another. Ctrl-C stops Slipway.");
    tellSystemd();
    await Promise.race([stopped, running.failure]);
    if (drainTime && !isEnding) await Promise.race([running.runner?.ended, running.failure]);
  } catch (error) {
    if (!stopping.signal.aborted) throw asUsage(error);
  }
  announce("Stopping Slipway.");
}
