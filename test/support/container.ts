import { afterAll } from "vitest";
import type { Pool } from "../../protocol/runners.ts";
import { type ImageRegistry, startRegistry } from "./image.ts";
import { type Install, startInstall } from "./install.ts";
import { type RunnerNode, startRunner } from "./runner.ts";

export type ContainerInstall = { slipway: Install; node: RunnerNode; registry: ImageRegistry };

/** For the top of a test file: an edge whose only runner has the container launcher, on the Debian image by default. */
export async function startContainerInstall(
  args: string[],
  env?: NodeJS.ProcessEnv,
  pool?: Pool,
): Promise<ContainerInstall> {
  const stack = new AsyncDisposableStack();
  afterAll(() => stack.disposeAsync());
  const registry = stack.adopt(await startRegistry(), (started) => started.close());
  const slipway = stack.use(await startInstall({ args: ["--no-runner"] }));
  const model = ["--allow-private", new URL(slipway.model.url).host];
  const flags = ["--launcher", "container", "--default-image", registry.debian, ...registry.flags, ...model, ...args];
  const node = stack.use(await startRunner(slipway, { args: flags, env, pool }));
  return { slipway, node, registry };
}
