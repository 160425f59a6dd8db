import fs from "node:fs";
import path from "node:path";
import type { Resources } from "../../protocol/runners.ts";
import { CPU_PERIOD_US, MIB } from "./cgroup.ts";
import { CONTAINER_IDS, guest, type Mount, type SandboxDescription } from "./description.ts";
import { CODEX_PATH, HOST_NAME, type HostView } from "./host-view.ts";
import { SECCOMP } from "./seccomp.ts";

/** What a package manager needs to act as root. They count only in the container's user namespace. */
const CAPABILITIES =
  "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT"
    .split(" ")
    .map((name) => `CAP_${name}`);

const MASKED = [
  ..."acpi asound interrupts kcore keys latency_stats sched_debug scsi timer_list timer_stats"
    .split(" ")
    .map((name) => `/proc/${name}`),
  "/sys/firmware",
  "/sys/devices/virtual/powercap",
  // Loop devices tell of other tasks' volumes.
  "/sys/devices/virtual/block",
];
const READ_ONLY = ["bus", "irq", "sys", "sysrq-trigger"].map((name) => `/proc/${name}`);

const ROOT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** When the machine itself runs out of memory, a sandbox's processes go before the runner. */
const OOM_SCORE_ADJUSTMENT = 500;

/** Bash reaps orphans while it waits. `-p` keeps it from running a tenant's BASH_ENV, and it prints nothing of its own. */
const FIRST_PROCESS = ["/bin/bash", "-p", "-c", 'exec 3>&2 2>/dev/null; (exec "$@" 2>&3 3>&-); exit', "init"];

type OciMount = { destination: string; type: string; source: string; options: string[] };

function virtual(type: string, destination: string, ...options: string[]): OciMount {
  return { destination, type, source: type, options: ["nosuid", ...options] };
}

function bind({ source, target, writable }: Mount): OciMount {
  return { destination: target, type: "bind", source, options: ["rbind", "nosuid", "nodev", writable ? "rw" : "ro"] };
}

const KERNEL_FILES = [
  virtual("proc", "/proc", "nodev", "noexec"),
  virtual("tmpfs", "/dev", "mode=755", "size=1m"),
  virtual("devpts", "/dev/pts", "noexec", "newinstance", "ptmxmode=0666", "mode=0620", "gid=5", "max=256"),
  virtual("tmpfs", "/dev/shm", "nodev", "mode=1777"),
];

/** Runtimes such as the JVM's size themselves by these. */
const MACHINE_FILES = [
  virtual("sysfs", "/sys", "nodev", "noexec", "ro"),
  virtual("cgroup", "/sys/fs/cgroup", "nodev", "noexec", "ro"),
];

export type Placement = {
  cgroupsPath: string;
  resources: Resources;
  /** The namespaces of the loopback that it joins. */
  joined?: { net: string; user: string };
};

/** Makes `directory` the OCI bundle of one sandbox. */
export function writeBundle(
  directory: string,
  view: HostView,
  description: SandboxDescription,
  { cgroupsPath, resources, joined }: Placement,
): void {
  const { command, system, isSystemReadOnly = false } = description;
  fs.mkdirSync(directory, { mode: 0o711 });
  const ids = [{ containerID: 0, hostID: CONTAINER_IDS.first, size: CONTAINER_IDS.count }];
  const configuration = {
    ociVersion: "1.0.2",
    hostname: HOST_NAME,
    root: system
      ? { path: system, readonly: isSystemReadOnly }
      : { path: makeEmptyRoot(directory, view), readonly: true },
    mounts: mountsOf(view, description),
    process: {
      args: [...FIRST_PROCESS, ...command],
      env: Object.entries(variablesOf(view, description)).map(([name, value]) => `${name}=${value}`),
      cwd: "/",
      user: { uid: 0, gid: 0 },
      capabilities: { bounding: CAPABILITIES, effective: CAPABILITIES, permitted: CAPABILITIES },
      noNewPrivileges: true,
      oomScoreAdj: OOM_SCORE_ADJUSTMENT,
    },
    linux: {
      namespaces: [
        { type: "user", path: joined?.user },
        { type: "network", path: joined?.net },
        ...["mount", "pid", "ipc", "uts", "cgroup"].map((type) => ({ type })),
      ],
      uidMappings: ids,
      gidMappings: ids,
      cgroupsPath,
      // The enclosure's limits are the ones that hold. A container sees only its own cgroup, so they are repeated there.
      resources: {
        memory: { limit: resources.memoryMib * MIB },
        cpu: { quota: Math.floor(resources.cpus * CPU_PERIOD_US), period: CPU_PERIOD_US },
      },
      maskedPaths: MASKED,
      readonlyPaths: READ_ONLY,
      seccomp: SECCOMP,
    },
  };
  fs.writeFileSync(path.join(directory, "config.json"), JSON.stringify(configuration), { mode: 0o600 });
}

function makeEmptyRoot(bundle: string, view: HostView): string {
  const root = path.join(bundle, "root");
  fs.mkdirSync(root);
  fs.chownSync(root, CONTAINER_IDS.first, CONTAINER_IDS.first);
  for (const { source, target } of view.system.links) fs.symlinkSync(source, path.join(root, target));
  return root;
}

function mountsOf(view: HostView, { system, mounts }: SandboxDescription): OciMount[] {
  const base = system
    ? [...MACHINE_FILES, virtual("tmpfs", "/slipway", "nodev", "mode=755", "ro")]
    : [
        ...["/tmp", "/var/tmp"].map((directory) => virtual("tmpfs", directory, "nodev", "mode=1777")),
        ...view.system.mounts.map(bind),
        ...view.system.hidden.map((directory) => virtual("tmpfs", directory, "nodev", "ro")),
      ];
  return [...KERNEL_FILES, ...base, ...[...view.own, ...mounts].map(bind)];
}

function variablesOf(view: HostView, { system, variables }: SandboxDescription): Record<string, string> {
  const all = { ...view.variables, USER: "root", ...variables };
  return system ? { ...all, PATH: `${variables?.PATH ?? ROOT_PATH}:${CODEX_PATH}:${guest.tools}` } : all;
}
