import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "../../protocol/client.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Runner } from "../../protocol/runners.ts";
import { diagnose, spawnRunner } from "../../runner/index.ts";
import { print, progress } from "../terminal.ts";
import { originsOf } from "./addresses.ts";
import { type CapacityFlags, capacityOptions } from "./capacity-flags.ts";
import { lockDataDirectory, prepareDataDirectory, runnerDirectoryIn } from "./data-directory.ts";
import { hostFindings, requireAll } from "./doctor.ts";
import { openFront } from "./front.ts";
import { install, takeModelFromEnvironment } from "./installation.ts";
import { loadSecrets, retireOldKeys, rotateSecrets } from "./secrets.ts";
import { onEndingSignal } from "./signals.ts";
import { type Supervisor, superviseRunner } from "./supervisor.ts";
import { clearTokenFile, writeTokenFile } from "./token-file.ts";

export type UpOptions = CapacityFlags & {
  data: string;
  host: string;
  port: number;
  publicUrl?: string;
  previewDomain?: string;
  allowPrivate?: string[];
  /** False for the edge alone. */
  runner: boolean;
  runnerSilence?: number;
  enrolmentFile?: string;
  rotateKeys?: boolean;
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
    if (isShutOut) progress("Slipway goes on without a runner of its own. Its next start enrols a new one.");
  });
  const deadline = performance.now() + RUNNER_START_MS;
  while (performance.now() < deadline && runner.deaths() < RUNNER_START_ATTEMPTS) {
    const own = (await client.call("GET /teams/:team/runners", { team, signal })).runners.find(isOwn);
    if (own?.status === "draining" || own?.status === "drained") {
      progress(`This machine's runner takes no work until: slipway runner resume ${own.id}`);
    }
    if (own || isShutOut) return;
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
  requireAll(hostFindings(options.runner ? ["edge", "runner"] : ["edge"]));
  const data = prepareDataDirectory(options.data);
  started.defer(lockDataDirectory(data));
  const front = await openFront(options.host, options.port);
  started.defer(front.close);
  const { enrolmentFile, runnerSilence } = options;
  if (enrolmentFile) clearTokenFile(enrolmentFile);

  progress(`Starting Slipway on the data directory ${data}.`);
  const edgeDirectory = path.join(data, "edge");
  const stored = loadSecrets(data, edgeDirectory);
  const secrets = options.rotateKeys ? rotateSecrets(data, stored) : stored;
  fs.mkdirSync(edgeDirectory, { recursive: true, mode: 0o700 });
  const trial = options.runner ? diagnose(runnerDirectoryIn(data)) : [];
  const [findings, { startEdge }] = await Promise.all([trial, import("./edge.ts")]);
  signal.throwIfAborted();
  requireAll(findings);

  const origins = originsOf({ ...options, port: front.port });
  const { rotatedAt: _, ...keys } = secrets;
  const { CHATGPT_ISSUER = "", CHATGPT_API = "" } = process.env;
  const variables = {
    ...keys,
    CHATGPT_ISSUER,
    CHATGPT_API,
    ...(origins.public && { PUBLIC_URL: origins.public }),
    ...(options.previewDomain && { PREVIEW_DOMAIN: options.previewDomain }),
    ...(runnerSilence && { RUNNER_SILENCE_MS: String(runnerSilence * 1000) }),
  };
  const { allowPrivate = [] } = options;
  const edge = await startEdge(edgeDirectory, variables, allowPrivate);
  started.defer(edge.stop);
  front.forwardTo(edge.url);
  const url = origins.local;
  const { token, team, enrolmentToken } = await install({ data, url, installerToken: secrets.INSTALLER_TOKEN, model });
  signal.throwIfAborted();

  const client = new Client({ url, token });
  await retireOldKeys(data, secrets, client);
  if (enrolmentFile) {
    const body = { pool: "team", reusable: false } as const;
    writeTokenFile(enrolmentFile, (await client.call("POST /teams/:team/enrolment-tokens", { team, body })).token);
  }
  if (options.runner) {
    const runner = superviseRunner(() =>
      spawnRunner({
        url,
        enrolmentToken,
        dataDirectory: runnerDirectoryIn(data),
        hiddenPaths: [data],
        allowPrivate,
        closedPorts: edge.innerPorts,
        localRepositories: true,
        localCodexHome: path.resolve(process.env.CODEX_HOME || path.join(os.homedir(), ".codex")),
        ...capacityOptions(options),
      }),
    );
    started.defer(runner.stop);
    await awaitRunner(client, team, runner, signal);
  } else if (!enrolmentFile) {
    progress("This install has no runner of its own. `slipway runner enrol` adds one.");
  }
  return { link: (await client.call("POST /sign-in-links", {})).url, failure: edge.failure };
}

/** Runs the embedded edge and its runner until a signal comes, then ends them in the reverse order. */
export async function up(options: UpOptions): Promise<void> {
  const stopping = new AbortController();
  const stopped = once(stopping.signal, "abort");
  onEndingSignal(() => stopping.abort());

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
