import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import path from "node:path";
import { PassThrough } from "node:stream";
import { Program } from "./processes.ts";
import { scratchDirectory, writeFiles } from "./scratch.ts";

/** As the first process of the namespaces, it takes all the others with it when its input closes. */
const HOLD = `
  for each in containers libpod netns runc; do mkdir -p /run/$each && mount -t tmpfs run /run/$each || exit; done
  ip link set lo up && echo ready && cat
  exit
`;

/** The trimmed output of a program that has to succeed. */
export async function outputOf(program: Program): Promise<string> {
  const { status, stdout, stderr } = await program.outcome;
  if (status !== 0) throw new Error(`${program.child.spawnargs.join(" ")} ended with ${status}:\n${stdout}${stderr}`);
  return stdout.trim();
}

function settingsIn(directory: string): Record<string, string> {
  return {
    "storage.conf": `[storage]\ndriver = "overlay"\nrunroot = "/run/containers/storage"\ngraphroot = "${directory}/storage"\n`,
    "registries.conf": '[[registry]]\nlocation = "docker.io"\nblocked = true\n',
    "containers.conf": `
      [containers]
      # podman's own are more than some machines let even root have.
      default_ulimits = ["nofile=8192:8192", "nproc=8192:8192"]
      log_driver = "k8s-file"
      [network]
      network_backend = "netavark"
      network_config_dir = "${directory}/networks"
      [engine]
      runtime = "runc"
      cgroup_manager = "cgroupfs"
      events_logger = "file"
      events_logfile_path = "${directory}/events.log"
      lock_type = "file"
      pull_policy = "never"
    `,
  };
}

/**
 * A container engine apart from the machine's own, with its own images, mounts, processes and network. Its containers
 * reach nothing but `hostAddress`, so none can be pulled, and none outlives the test.
 */
export class Podman {
  /** This machine's end of the link to the engine, for the test's servers to listen on. */
  readonly hostAddress: string;
  readonly #ownAddress: string;
  readonly #directory = scratchDirectory();
  readonly #lifeline = new PassThrough();
  readonly #holder: Program;

  private constructor() {
    const subnet = `10.213.${randomInt(256)}`;
    [this.hostAddress, this.#ownAddress] = [`${subnet}.1`, `${subnet}.2`];
    writeFiles(this.#directory, settingsIn(this.#directory));
    const namespaces = ["--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
    this.#holder = new Program("unshare", [...namespaces, "bash", "-c", HOLD], { input: this.#lifeline });
  }

  static async start(): Promise<Podman> {
    const podman = new Podman();
    await podman.#holder.printed(/ready/);
    const { pid } = podman.#holder;
    const link = `podman${pid}`;
    execFileSync("ip", ["link", "add", link, "type", "veth", "peer", "name", "uplink", "netns", String(pid)]);
    const raise = (name: string, address: string): string =>
      `ip address add ${address}/30 dev ${name} && ip link set ${name} up`;
    execFileSync("sh", ["-c", raise(link, podman.hostAddress)]);
    await outputOf(podman.beside("sh", "-c", raise("uplink", podman.#ownAddress)));
    return podman;
  }

  /** Starts a program on the machine that the containers take for their host, where their ports are published. */
  beside(...command: string[]): Program {
    return this.#enter([`--net=/proc/${this.#holder.pid}/ns/net`], command);
  }

  run(...args: string[]): Promise<string> {
    return outputOf(this.beside("podman", ...args));
  }

  /** A build has this machine's network, for apt and npm. */
  build(...args: string[]): Promise<string> {
    return outputOf(this.#enter([], ["podman", "build", "--pull=never", "--network=host", "--layers=false", ...args]));
  }

  /** Serves Docker's API, and gives the value for DOCKER_HOST. */
  async serve(): Promise<string> {
    const address = `unix://${this.#directory}/api.sock`;
    await this.beside("podman", "--log-level=info", "system", "service", "--time=0", address).printed(
      /API service listening/,
    );
    return address;
  }

  async close(): Promise<void> {
    // Which also removes their cgroups.
    await this.beside("podman", "rm", "--all", "--force", "--time=0").outcome;
    this.#lifeline.end();
    await this.#holder.outcome;
  }

  #enter(more: string[], command: string[]): Program {
    const namespaces = `/proc/${this.#holder.pid}/ns`;
    const env = {
      ...process.env,
      CONTAINERS_CONF: path.join(this.#directory, "containers.conf"),
      CONTAINERS_STORAGE_CONF: path.join(this.#directory, "storage.conf"),
      CONTAINERS_REGISTRIES_CONF: path.join(this.#directory, "registries.conf"),
    };
    const flags = [`--mount=${namespaces}/mnt`, `--pid=${namespaces}/pid_for_children`, ...more];
    return new Program("nsenter", [...flags, ...command], { env });
  }
}
