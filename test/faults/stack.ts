import type { Launcher } from "../../protocol/layers.ts";
import type { RunnerOptions } from "../../runner/options.ts";
import { Remote } from "../support/git.ts";
import { startGitServer } from "../support/git-server.ts";
import { startRegistry } from "../support/image.ts";
import { type Install, startInstall } from "../support/install.ts";
import { LeaseWatch } from "./leases.ts";
import { ObedientModel } from "./model.ts";
import { eventually } from "./patience.ts";
import { FaultProxy } from "./proxy.ts";
import { RestartingRunner } from "./runner.ts";

export const RUNNER_CAPACITY = 2;
const IDLE_MS = 2000;
/** Short, yet more than a runner needs to restart or to find an edge that has. */
const SILENCE_SECONDS = 15;
/** The environment whose turns may work only for `LIFETIME_SECONDS`. */
export const SHORT_LIVED = "short-lived";
export const LIFETIME_SECONDS = 8;

export type StackOptions = { runners?: number; launcher?: Launcher };

/** A real edge and real runners, with a proxy on each way to the edge. */
export type Stack = {
  install: Install;
  runners: RestartingRunner[];
  model: ObedientModel;
  runnerProxy: FaultProxy;
  clientProxy: FaultProxy;
  leases: LeaseWatch;
  repository: string;
  environment: string;
};

async function sandboxes(
  started: AsyncDisposableStack,
  launcher: Launcher,
): Promise<Pick<RunnerOptions, "container" | "allowPrivate">> {
  if (launcher === "embedded") return { allowPrivate: [] };
  const registry = await startRegistry();
  started.defer(() => registry.close());
  return { container: { runtime: "runc", defaultImage: registry.debian }, allowPrivate: registry.hosts };
}

export async function startStack(
  started: AsyncDisposableStack,
  { runners: count = 1, launcher = "embedded" }: StackOptions = {},
): Promise<Stack> {
  const { container, allowPrivate } = await sandboxes(started, launcher);
  const model = started.use(await ObedientModel.start());
  const git = started.use(await startGitServer());
  const args = ["--no-runner", "--runner-silence", `${SILENCE_SECONDS}s`];
  const install = started.use(await startInstall({ args, env: { OPENAI_BASE_URL: model.url } }));
  const { url, team, client } = install;
  const leases = new LeaseWatch();
  const runnerProxy = started.use(await FaultProxy.open(url, leases));
  const clientProxy = started.use(await FaultProxy.open(url));

  const { token } = await client.call("POST /teams/:team/enrolment-tokens", { team, body: { reusable: true } });
  const options = {
    url: runnerProxy.url,
    enrolmentToken: token,
    container,
    hiddenPaths: [],
    allowPrivate: [...allowPrivate, git.host],
    localRepositories: false,
    capacity: RUNNER_CAPACITY,
    idleMs: IDLE_MS,
  };
  const runners = Array.from({ length: count }, () => started.use(new RestartingRunner(options)));
  await eventually("the runners to connect", async () => {
    const listed = await client.call("GET /teams/:team/runners", { team });
    return listed.runners.filter(({ connected }) => connected).length === count;
  });
  const repository = git.serve(new Remote({ "README.md": "Faults.\n" }));
  const environment = await install.publish(repository);
  return { install, runners, model, runnerProxy, clientProxy, leases, repository, environment };
}
