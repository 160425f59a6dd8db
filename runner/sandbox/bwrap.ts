import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { codexDirectory } from "../paths.ts";
import { type Launcher, type Mount, SANDBOX_USER, type Sandbox, type SandboxDescription } from "./description.ts";
import { exitStatus } from "./exit-status.ts";
import { HOST_NAME, type HostView, viewFor } from "./host-view.ts";
import { Loopback } from "./loopback.ts";

const USER = String(SANDBOX_USER);
const ISOLATION = [
  "--unshare-pid",
  "--unshare-ipc",
  "--unshare-uts",
  "--unshare-cgroup-try",
  "--hostname",
  HOST_NAME,
  "--die-with-parent",
  "--new-session",
  "--cap-drop",
  "ALL",
];
const KERNEL_FILES = ["--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm"];
const TEMPORARY_FILES = ["/tmp", "/var/tmp"].flatMap((directory) => ["--perms", "1777", "--tmpfs", directory]);

const OVER_MODES = ["dac_override", "fowner"];

type Identity = { options: string[]; prefix: string[] };

const granting = (capabilities: string[]): string[] =>
  capabilities.flatMap((name) => ["--cap-add", `CAP_${name.toUpperCase()}`]);

/** Mapping root into a user namespace would leave the sandbox owner of root's files, so it really becomes another user. */
function asRoot(capabilities: string[]): Identity {
  const kept = ["-all", ...capabilities.map((name) => `+${name}`)].join(",");
  const user = ["--reuid", USER, "--regid", USER, "--clear-groups"];
  return {
    options: granting(["setuid", "setgid", ...capabilities]),
    prefix: ["/usr/bin/setpriv", ...user, "--inh-caps", kept, "--ambient-caps", kept],
  };
}

function withoutRoot(capabilities: string[]): Identity {
  return { options: ["--unshare-user", "--uid", USER, "--gid", USER, ...granting(capabilities)], prefix: [] };
}

function bind({ source, target, writable }: Mount): string[] {
  return ["--dir", path.dirname(target), writable ? "--bind" : "--ro-bind", source, target];
}

function showing({ system, own }: HostView): string[] {
  return [
    ...system.mounts.flatMap(bind),
    ...system.links.flatMap(({ source, target }) => ["--symlink", source, target]),
    ...system.hidden.flatMap((entry) => ["--tmpfs", entry, "--remount-ro", entry]),
    ...own.flatMap(bind),
  ];
}

/** The embedded launcher: the bubblewrap that ships with Codex. */
export function bwrapLauncher(view: HostView, privileged: boolean): Launcher {
  const resources = path.join(codexDirectory(), "codex-resources");

  function launch(description: SandboxDescription, joined?: Loopback): Sandbox {
    const { command, mounts, variables, doors, system, overridesModes } = description;
    if (system) throw new Error("Only the container launcher can give a sandbox a system of its own.");
    const identity = (privileged ? asRoot : withoutRoot)(overridesModes ? OVER_MODES : []);
    const options = [
      ...ISOLATION,
      ...(joined ? [] : ["--unshare-net"]),
      ...identity.options,
      ...KERNEL_FILES,
      ...TEMPORARY_FILES,
      ...showing(viewFor(view, description)),
      ...mounts.flatMap(bind),
      ...["--remount-ro", "/", "--chdir", "/", "--info-fd", "4"],
    ];
    // A tenant's variables are set only after privileges are gone: LD_PRELOAD would otherwise run inside setpriv.
    const assignments = Object.entries({ ...view.variables, ...variables }).map(([name, value]) => `${name}=${value}`);
    // This bwrap leaves SIGPIPE ignored, which a shell cannot undo: a loop into `head` would never end.
    const env = ["/usr/bin/env", "--default-signal=PIPE", ...assignments];
    // Options go through a pipe, because the sandbox can read its first process's command line and they name host paths.
    const bwrap = ["./bwrap", "--args", "3", ...identity.prefix, ...env, ...command];
    const [program = "", ...args] = joined ? ["nsenter", `--net=${joined.namespaces?.net}`, ...bwrap] : bwrap;
    const child = spawn(program, args, {
      cwd: resources,
      env: {},
      stdio: ["pipe", "pipe", "pipe", "pipe", "pipe"],
    });
    const exited = exitStatus(child);
    const [stdin, stdout, stderr, optionsPipe, infoPipe] = child.stdio;
    if (!(optionsPipe instanceof Duplex && infoPipe instanceof Duplex)) throw new Error("bwrap could not be started.");
    // A sandbox that ends early breaks its pipes; its exit status tells the story.
    for (const pipe of [stdin, optionsPipe]) pipe.on("error", () => {});
    optionsPipe.end(`${options.join("\0")}\0`).resume();

    const firstProcess = text(infoPipe).then((info): number | undefined =>
      info ? JSON.parse(info)["child-pid"] : undefined,
    );
    const loopback = joined ?? new Loopback(firstProcess, exited, doors);
    joined?.keepUntil(firstProcess, exited);

    function kill(): void {
      // Ending the first process ends its whole namespace, also before it has arranged to die with bwrap.
      void firstProcess
        .then((pid) => {
          if (pid && child.exitCode === null && child.signalCode === null) process.kill(pid, "SIGKILL");
        })
        .catch(() => child.kill("SIGKILL"));
    }
    return {
      stdin,
      stdout,
      stderr,
      ready: loopback.ready,
      exited,
      kill,
      loopback,
      launchBeside: (beside) => loopback.join(() => launch(beside, loopback)),
    };
  }

  function makeWritable(directory: string): void {
    fs.mkdirSync(directory, { recursive: true });
    if (privileged) fs.chownSync(directory, SANDBOX_USER, SANDBOX_USER);
  }

  return { launch: (description) => launch(description), makeWritable };
}
