import type { ChildProcess } from "node:child_process";
import os from "node:os";

/** The status of the program that holds a sandbox, as a shell would give it. */
export function exitStatus(holder: ChildProcess): Promise<number> {
  return new Promise((resolve) => {
    holder.on("error", () => resolve(127));
    holder.on("close", (status, signal) => resolve(status ?? 128 + (signal ? os.constants.signals[signal] : 0)));
  });
}
