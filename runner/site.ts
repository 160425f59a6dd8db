import type { Network } from "./egress/network.ts";
import type { Mirrors } from "./git/mirrors.ts";
import type { Launcher } from "./sandbox/description.ts";
import type { Disk } from "./snapshots/disk.ts";

/** The parts of a runner that every build and task works with. */
export type Site = { launcher: Launcher; network: Network; mirrors: Mirrors; disk: Disk };
