import type { Readable, Writable } from "node:stream";
import { WORKSPACE } from "../../protocol/paths.ts";
import type { Resources } from "../../protocol/runners.ts";
import type { Door } from "../egress/door.ts";
import type { Loopback } from "./loopback.ts";

/** Where things are inside every sandbox. */
export const guest = {
  workspace: WORKSPACE,
  home: "/home/agent",
  codexHome: "/slipway/codex-home",
  /** Files that the runner writes for one sandbox, which can only read them. */
  given: "/slipway/given",
  scripts: "/slipway/scripts",
  /** The `profile` and `gitconfig` that a system of its own needs in its /etc. */
  etc: "/slipway/etc",
  codex: "/slipway/codex",
  node: "/slipway/node",
  /** Programs of the runner's that an image may lack. */
  tools: "/slipway/tools",
  trust: "/slipway/trust",
  // Below 1024, so that nothing in the sandbox can want or take them.
  gatewayPort: 911,
  proxyPort: 912,
  gitPort: 913,
  serverPort: 914,
} as const;

/** The id of the one user in an embedded sandbox. Under a root runner it is also the real owner of the sandbox's files. */
export const SANDBOX_USER = 60700;

/** The real ids of a container's users and groups, from its root on. They lie above those that systems hand out. */
export const CONTAINER_IDS = { first: 0x7000_0000, count: 65_536 } as const;

export type Mount = { source: string; target: string; writable?: boolean };

export type SandboxDescription = {
  command: string[];
  mounts: Mount[];
  variables?: Record<string, string>;
  /** Loopback ports inside the sandbox, and who answers on them. There is no other way out. */
  doors?: Record<number, Door>;
  /** A directory that is its writable root. Without one it has the runner's own system, read-only. */
  system?: string;
  isSystemReadOnly?: boolean;
  /** The limits that it shares with others. Without one it has the launcher's default limits to itself. */
  enclosure?: Enclosure;
  /** For Slipway's own jobs that pack and unpack: files' modes and owners do not keep it out of its mounts. */
  overridesModes?: boolean;
  /** For Slipway's own jobs that run only Git, Node and the shell's tools: it lacks what only a tenant's programs need. */
  isBare?: boolean;
};

/** Limits on memory, processor time and processes, which hold for all of a task's sandboxes together. */
export type Enclosure = {
  /** How often a process has been ended for memory, and how often one could not start. The counts only grow. */
  breaches(): { memory: number; processes: number };
  /** For when its sandboxes have ended. */
  close(): Promise<void>;
};

export type Sandbox = {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Resolves once the doors are open. */
  ready: Promise<void>;
  /** The command's exit status, once every process in the sandbox is gone. */
  exited: Promise<number>;
  kill(): void;
  loopback: Loopback;
  /** Starts another sandbox on this one's loopback and doors. Gives nothing if all that were on it have ended. */
  launchBeside(description: Omit<SandboxDescription, "doors">): Promise<Sandbox | undefined>;
};

export type Launcher = {
  launch(description: SandboxDescription): Sandbox;
  /** Creates a directory that a sandbox can write to. */
  makeWritable(directory: string): void;
  /** Only the container launcher has this, and takes a `system`. */
  enclose?(resources: Resources): Enclosure;
};
