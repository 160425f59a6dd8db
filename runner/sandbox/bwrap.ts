import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { codexDirectory } from "../paths.ts";
import { type Launcher, SANDBOX_USER, type Sandbox, type SandboxDescription } from "./description.ts";
import { HOST_NAME, type HostView } from "./host-view.ts";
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

/** Mapping root into a user namespace would leave the sandbox owner of root's files, so it really becomes another user. */
const AS_ROOT = {
  options: ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"],
  prefix: [
    "/usr/bin/setpriv",
    "--reuid",
    USER,
    "--regid",
    USER,
    "--clear-groups",
    "--inh-caps",
    "-all",
    "--ambient-caps",
    "-all",
  ],
};
const WITHOUT_ROOT = { options: ["--unshare-user", "--uid", USER, "--gid", USER], prefix: [] };

/** The embedded launcher: the bubblewrap that ships with Codex. */
export function bwrapLauncher(view: HostView, privileged: boolean): Launcher {
  const resources = path.join(codexDirectory(), "codex-resources");
  const identity = privileged ? AS_ROOT : WITHOUT_ROOT;

  function launch({ command, mounts, variables, doors }: SandboxDescription, joined?: Loopback): Sandbox {
    const options = [
      ...ISOLATION,
      ...(joined ? [] : ["--unshare-net"]),
      ...identity.options,
      ...KERNEL_FILES,
      ...TEMPORARY_FILES,
      ...view.mountArguments,
      ...mounts.flatMap(({ source, target, writable }) => [
        "--dir",
        path.dirname(target),
        writable ? "--bind" : "--ro-bind",
        source,
        target,
      ]),
      ...["--remount-ro", "/", "--chdir", "/", "--info-fd", "4"],
    ];
    // A tenant's variables are set only after privileges are gone: LD_PRELOAD would otherwise run inside setpriv.
    const assignments = Object.entries({ ...view.variables, ...variables }).map(([name, value]) => `${name}=${value}`);
    // Options go through a pipe, because the sandbox can read its first process's command line and they name host paths.
    const bwrap = ["./bwrap", "--args", "3", ...identity.prefix, "/usr/bin/env", ...assignments, ...command];
    const [program = "", ...args] = joined ? ["nsenter", `--net=${joined.namespace}`, ...bwrap] : bwrap;
    const child = spawn(program, args, {
      cwd: resources,
      env: {},
      stdio: ["pipe", "pipe", "pipe", "pipe", "pipe"],
    });
    const exited = new Promise<number>((resolve) => {
      child.on("error", () => resolve(127));
      child.on("close", (status, signal) => resolve(status ?? 128 + (signal ? os.constants.signals[signal] : 0)));
    });
    const [stdin, stdout, stderr, optionsPipe, infoPipe] = child.stdio;
    if (!(optionsPipe instanceof Duplex && infoPipe instanceof Duplex)) throw new Error("bwrap could not be started.");
    // A sandbox that ends early breaks its pipes; its exit status tells the story.
    for (const pipe of [stdin, optionsPipe]) pipe.on("error", () => {});
    optionsPipe.end(`${options.join("\0")}\0`).resume();

    const firstProcess = text(infoPipe).then((info): number | undefined =>
      info ? JSON.parse(info)["child-pid"] : undefined,
    );
    const loopback = joined ?? new Loopback(firstProcess, exited, doors);
    joined?.keepUntil(exited);

    async function launchBeside(description: SandboxDescription): Promise<Sandbox | undefined> {
      const isOpen = await loopback.ready.then(() => true).catch(() => false);
      return isOpen && loopback.namespace ? launch(description, loopback) : undefined;
    }

    function kill(): void {
      // Ending the first process ends its whole namespace, also before it has arranged to die with bwrap.
      void firstProcess
        .then((pid) => {
          if (pid && child.exitCode === null && child.signalCode === null) process.kill(pid, "SIGKILL");
        })
        .catch(() => child.kill("SIGKILL"));
    }
    return { stdin, stdout, stderr, ready: loopback.ready, exited, kill, launchBeside };
  }

  function makeWritable(directory: string): void {
    fs.mkdirSync(directory, { recursive: true });
    if (privileged) fs.chownSync(directory, SANDBOX_USER, SANDBOX_USER);
  }

  return { launch: (description) => launch(description), makeWritable };
}
