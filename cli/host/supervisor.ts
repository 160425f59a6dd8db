import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { progress } from "../terminal.ts";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;
const GRACE_MS = 15_000;

export type Supervisor = {
  /** How often the runner has ended by itself. */
  deaths(): number;
  stop(): Promise<void>;
};

function ending(child: ChildProcess): Promise<string> {
  return new Promise((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.on("exit", (status, signal) => resolve(signal ?? `status ${status}`));
  });
}

/** Keeps one runner alive. The pause before a restart grows for as long as it keeps dying young. */
export function superviseRunner(spawn: () => ChildProcess): Supervisor {
  const stopping = new AbortController();
  let child: ChildProcess | undefined;
  let deaths = 0;

  async function keepAlive(): Promise<void> {
    let pause = FIRST_PAUSE_MS;
    while (!stopping.signal.aborted) {
      const started = performance.now();
      child = spawn();
      const cause = await ending(child);
      if (stopping.signal.aborted) return;
      deaths += 1;
      if (performance.now() - started > LONGEST_PAUSE_MS) pause = FIRST_PAUSE_MS;
      progress(`The runner ended (${cause}). Starting it again.`);
      await sleep(pause, undefined, { signal: stopping.signal }).catch(() => {});
      pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
    }
  }

  const ended = keepAlive();
  return {
    deaths: () => deaths,
    async stop() {
      stopping.abort();
      child?.kill("SIGTERM");
      const deadline = setTimeout(() => child?.kill("SIGKILL"), GRACE_MS);
      await ended;
      clearTimeout(deadline);
    },
  };
}
