import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../protocol/errors.ts";
import { onLines } from "./lines.ts";
import type { Invocation } from "./options.ts";
import { Runner } from "./runner.ts";
import { probe } from "./sandbox/probe.ts";

/** Time to checkpoint running turns and report them. What is left over is recovered at the next start. */
const SHUTDOWN_MS = 5000;

async function main(invocation: Invocation): Promise<void> {
  if (invocation.mode === "probe") {
    process.stdout.write(await probe(invocation.dataDirectory, invocation.privileged), () => process.exit(0));
    return;
  }
  const runner = await Runner.start(invocation.options, invocation.privileged);
  const shutDown = (): void =>
    void Promise.race([runner.shutDown(), sleep(SHUTDOWN_MS)]).finally(() => process.exit(0));
  process.on("SIGTERM", shutDown).on("SIGINT", shutDown);
}

// Sandboxes run as another user, who must be able to read what the runner writes for them.
process.umask(0o022);
// One task's slip must not end the others.
process.on("unhandledRejection", (error) => console.error("Runner:", error));
process.stdin.on("end", () => process.exit(1));
onLines(process.stdin, (line) => {
  main(JSON.parse(line)).catch((error) => {
    console.error(messageOf(error));
    process.exit(1);
  });
});
