import fs from "node:fs";
import path from "node:path";
import { type MountEntry, readMountTable } from "./mount-table.ts";

export const CONTROLLERS = ["memory", "cpu", "pids"] as const;
export type Controller = (typeof CONTROLLERS)[number];

/** Version 1 has a tree for each few controllers, and version 2 one for all. `own` is the runner's directory in it. */
export type Hierarchy = { mount: string; own: string; controllers: readonly string[] };
export type Hierarchies = { version: 1 | 2; trees: Hierarchy[] };

/** Where `vacateOwnCgroup` puts the processes. The runner's own cgroup is then the one above. */
const LODGING = "slipway-runner";

/** `membership` is the text of /proc/self/cgroup. */
export function findHierarchies(
  membership = fs.readFileSync("/proc/self/cgroup", "utf8"),
  mounts: MountEntry[] = readMountTable(),
): Hierarchies {
  const version = mounts.some(({ point, type }) => point === "/sys/fs/cgroup" && type === "cgroup2") ? 2 : 1;
  const trees = [...membership.matchAll(/^\d+:([^:]*):(.*)$/gm)].flatMap(([, list = "", member = ""]) => {
    const controllers = list.split(",");
    const mount = mounts.find(
      ({ point, type, options }) =>
        point.startsWith("/sys/fs/cgroup") &&
        (list ? type === "cgroup" && controllers.every((name) => options.includes(name)) : type === "cgroup2"),
    );
    if (!mount) return [];
    const directory = path.join(mount.point, path.relative(mount.root, member));
    const own = path.basename(directory) === LODGING ? path.dirname(directory) : directory;
    return [{ mount: mount.point, own, controllers: version === 2 ? CONTROLLERS : controllers }];
  });
  return { version, trees };
}

/**
 * Under version 2, a cgroup with processes of its own cannot set limits on those below it, unless it is the machine's
 * root. This moves them one level down. It must run outside the runner's process namespace, where they have no ids.
 */
export function vacateOwnCgroup({ version, trees: [tree] } = findHierarchies()): void {
  if (version === 1 || !tree || !fs.existsSync(path.join(tree.own, "cgroup.type"))) return;
  const lodging = path.join(tree.own, LODGING);
  fs.mkdirSync(lodging, { recursive: true });
  // A process may start another while they are being moved.
  for (let round = 0; round < 10; round++) {
    for (const pid of fs.readFileSync(path.join(tree.own, "cgroup.procs"), "utf8").match(/^[1-9]\d*$/gm) ?? []) {
      try {
        fs.writeFileSync(path.join(lodging, "cgroup.procs"), pid);
      } catch {
        // It has ended. One that stays is noticed when the controllers are turned on.
      }
    }
  }
}
