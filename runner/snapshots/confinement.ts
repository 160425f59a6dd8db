import type { Problem } from "../../protocol/errors.ts";
import { describeResource, type Resources } from "../../protocol/runners.ts";
import type { Enclosure } from "../sandbox/description.ts";
import type { Volume } from "./volume.ts";

const POLL_MS = 200;

/** Work goes on after a process has been ended for memory. After the other two, nothing in it would work. */
export type Breaches = { onMemory(problem: Problem): void; onFatal(problem: Problem): void };

/** The limits of one workspace under the container launcher. */
export class Confinement {
  readonly enclosure: Enclosure;
  readonly volume: Volume | undefined;
  readonly #resources: Resources;

  constructor(resources: Resources, enclosure: Enclosure, volume: Volume | undefined) {
    this.#resources = resources;
    this.enclosure = enclosure;
    this.volume = volume;
  }

  /** Tells of each limit that is reached from now on, once. Disposing of it takes a last look. */
  watch({ onMemory, onFatal }: Breaches): Disposable {
    const before = this.enclosure.breaches();
    const told = new Set<keyof Resources>();
    const tell = (resource: keyof Resources, listener: (problem: Problem) => void, what: string): void => {
      if (told.has(resource)) return;
      told.add(resource);
      listener({
        code: "limit_reached",
        message: `The sandbox reached its limit of ${describeResource(resource, this.#resources[resource])}, ${what}.`,
        hint: "The files are kept. Go on with less, or raise the environment's limit for new tasks.",
      });
    };
    const look = (): void => {
      const { memory, processes } = this.enclosure.breaches();
      if (memory > before.memory) tell("memoryMib", onMemory, "and a process was ended");
      if (processes > before.processes) tell("processes", onFatal, "so its processes were ended");
      if (this.volume?.isFull) tell("diskMib", onFatal, "so its processes were ended");
    };
    const timer = setInterval(look, POLL_MS);
    return {
      [Symbol.dispose]() {
        clearInterval(timer);
        look();
      },
    };
  }

  /** Codex cannot start on a full disk, and it takes Codex to clear one. */
  makeRoom(): void {
    if (this.volume?.isTight) this.volume.freeBallast();
    else void this.volume?.renewBallast().catch(() => {});
  }

  async close(): Promise<void> {
    await Promise.all([this.enclosure.close(), this.volume?.close()]);
  }
}
