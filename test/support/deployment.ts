import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import tls from "node:tls";
import { inCheckout } from "../../cli/checkout.ts";
import { findOnPath } from "../../cli/executables.ts";
import { findSystemTool } from "../../cli/setup/system-tools.ts";
import { DEBIAN_PATH, debianRoot } from "./image.ts";
import { outputOf, type Podman } from "./podman.ts";
import { Program } from "./processes.ts";
import { scratchDirectory, writeFiles } from "./scratch.ts";

export const COMPOSE_FILE = inCheckout("runner/deploy/compose.yaml");

/** Starts a tool with none of the developer's settings, so that it knows no engine or cluster but the test's. */
export function launchTool(name: string, args: string[], env: NodeJS.ProcessEnv = {}, input?: string): Program {
  const program = findSystemTool(name);
  if (!program) throw new Error(`${name} is missing. \`npm run test:system\` installs it.`);
  return new Program(program, args, { env: { HOME: scratchDirectory(), OTEL_SDK_DISABLED: "true", ...env }, input });
}

export function compose(args: string[], env: NodeJS.ProcessEnv = {}, file = COMPOSE_FILE): Program {
  return launchTool("docker-compose", ["--file", file, ...args], env);
}

/** The Compose file, as Compose itself resolves it. */
export async function composeProject(env: NodeJS.ProcessEnv = {}) {
  return JSON.parse(await outputOf(compose(["config", "--format", "json"], env)));
}

/** A copy of the Kubernetes folder, with the token file that an operator adds. */
export function kustomization(token: string): string {
  const directory = scratchDirectory();
  fs.cpSync(inCheckout("runner/deploy/kubernetes"), directory, { recursive: true });
  writeFiles(directory, { token });
  return directory;
}

/** The objects that a kustomization makes, by kind. */
export async function kubernetesObjects(directory: string) {
  const args = ["annotate", "--local", "--kustomize", directory, "--output", "json", "unused-"];
  const documents = (await outputOf(launchTool("kubectl", args))).split(/^(?=\{)/m);
  return Object.fromEntries(documents.map((text) => JSON.parse(text)).map((object) => [object.kind, object]));
}

/** Flags that lend a build this machine's Node and npm, with its registry, certificates and a copy of its cache. */
function borrowedNode(): string[] {
  const setting = (name: string): string => execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();
  const [inside, cache] = ["/usr/local/sbin", setting("cache")];
  const flags = `--registry=${setting("registry")} --cafile=${inside}/ca.pem --prefer-offline --no-update-notifier`;
  const directory = scratchDirectory({ "ca.pem": tls.getCACertificates().join("\n") });
  fs.writeFileSync(`${directory}/npm`, `#!/bin/sh\nexec node ${inside}/lib/bin/npm-cli.js ${flags} "$@"\n`, {
    mode: 0o755,
  });
  const npm = path.resolve(fs.realpathSync(findOnPath("npm") ?? "npm"), "../..");
  fs.cpSync(npm, `${directory}/lib`, { recursive: true, dereference: true });
  fs.copyFileSync(process.execPath, `${directory}/node`);
  fs.mkdirSync(cache, { recursive: true });
  return ["--volume", `${directory}:${inside}:ro`, "--volume", `${cache}:/root/.npm:O`];
}

/** Builds what the Compose file says, on the Debian root and under Compose's names, and gives the runner's. */
export async function buildImage(podman: Podman): Promise<string> {
  const [root, { name, services }] = await Promise.all([debianRoot(), composeProject()]);
  await podman.run("import", "--change", `ENV PATH=${DEBIAN_PATH}`, root, "localhost/base");
  const { context, dockerfile } = services.runner.build;
  const nameOf = (service: string): string => `docker.io/library/${name}-${service}`;
  await podman.build(
    ...["--build-arg", "BASE=localhost/base", "--build-arg", "BUILDER=localhost/base", ...borrowedNode()],
    ...Object.keys(services).flatMap((service) => ["--tag", nameOf(service)]),
    ...["--file", path.join(context, dockerfile), context],
  );
  return nameOf("runner");
}
