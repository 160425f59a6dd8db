import type { ChildProcess } from "node:child_process";
import os from "node:os";

/** The status of the program that holds a sandbox, as a shell would give it. */
export function exitStatus(holder: ChildProcess): Promise<number> {
  return new Promise((resolve) => {
    holder.on("error", () => resolve(127));
    holder.on("close", (status, signal) => resolve(status ?? 128 + (signal ? os.constants.signals[signal] : 0)));
  });
}

/** Ending a sandbox's first process ends its whole namespace. Ending the program that holds it might not. */
export function killFirstProcess(holder: ChildProcess, firstProcess: Promise<number | undefined>): void {
  void firstProcess
    .then((pid) => {
      if (pid && holder.exitCode === null && holder.signalCode === null) process.kill(pid, "SIGKILL");
    })
    .catch(() => holder.kill("SIGKILL"));
}
