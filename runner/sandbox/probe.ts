import fs from "node:fs/promises";
import path from "node:path";
import { Disk } from "../snapshots/disk.ts";
import { bwrapLauncher } from "./bwrap.ts";
import { guest } from "./description.ts";
import { prepareHostView } from "./host-view.ts";
import { runJob } from "./job.ts";

export type ProbeResult = { codex: string; overlays: boolean };

/** Tries all that a task needs of the system, apart from a runner that may be live in the same directory. Gives JSON. */
export async function probe(dataDirectory: string, privileged: boolean): Promise<string> {
  const directory = await fs.mkdtemp(path.join(dataDirectory, "probe-"));
  try {
    const launcher = bwrapLauncher(prepareHostView(path.join(directory, "guest"), [], ""), privileged);
    const [disk, { status, stdout, stderr }] = await Promise.all([
      Disk.open(directory, privileged),
      runJob(launcher, {
        script: ["probe.sh", guest.codex, String(guest.proxyPort)],
        mounts: [],
        doors: { [guest.proxyPort]: { accept: (socket) => void socket.destroy(), close() {} } },
      }),
    ]);
    if (status !== 0) throw new Error(stderr.trim());
    return JSON.stringify({ codex: stdout.trim(), overlays: disk.hasOverlays } satisfies ProbeResult);
  } finally {
    await fs.rm(directory, { recursive: true, force: true });
  }
}
