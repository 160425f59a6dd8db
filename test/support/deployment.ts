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

/** In the place of Node's own image: the Debian root with this machine's Node, npm, registry and certificates. */
function builderContext(): string {
  const npm = path.resolve(fs.realpathSync(findOnPath("npm") ?? "npm"), "../..");
  const registry = execFileSync("npm", ["config", "get", "registry"], { encoding: "utf8" }).trim();
  const context = scratchDirectory({
    "ca.pem": tls.getCACertificates().join("\n"),
    Containerfile: `
      FROM localhost/base
      COPY . /opt/node
      RUN ln -s /opt/node/node /usr/local/bin/node && ln -s /opt/node/npm/bin/npm-cli.js /usr/local/bin/npm
      ENV NODE_EXTRA_CA_CERTS=/opt/node/ca.pem npm_config_registry=${registry}
    `,
  });
  fs.cpSync(npm, path.join(context, "npm"), { recursive: true, dereference: true });
  fs.copyFileSync(process.execPath, path.join(context, "node"));
  return context;
}

/** Builds what the Compose file says, under the names that Compose looks for, and gives the runner's. */
export async function buildImage(podman: Podman): Promise<string> {
  const [root, { name, services }] = await Promise.all([debianRoot(), composeProject()]);
  await podman.run("import", "--change", `ENV PATH=${DEBIAN_PATH}`, root, "localhost/base");
  await podman.build("--tag", "localhost/builder", builderContext());
  const { context, dockerfile } = services.runner.build;
  const nameOf = (service: string): string => `docker.io/library/${name}-${service}`;
  await podman.build(
    ...["--build-arg", "BASE=localhost/base", "--build-arg", "BUILDER=localhost/builder"],
    ...Object.keys(services).flatMap((service) => ["--tag", nameOf(service)]),
    ...["--file", path.join(context, dockerfile), context],
  );
  return nameOf("runner");
}
