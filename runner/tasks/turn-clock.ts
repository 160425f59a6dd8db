/** Counts down a turn's working time. It stands still while the turn waits for a person. */
export class TurnClock {
  readonly #limitMs: number;
  readonly #onExpiry: () => void;
  #remainingMs: number;
  #running: { since: number; timer: NodeJS.Timeout } | undefined;

  constructor(limitMs: number, onExpiry: () => void) {
    this.#limitMs = limitMs;
    this.#remainingMs = limitMs;
    this.#onExpiry = onExpiry;
  }

  /** Each round of a goal gets the whole limit. */
  restart(): void {
    this.pause();
    this.#remainingMs = this.#limitMs;
    this.resume();
  }

  resume(): void {
    this.#running ??= { since: performance.now(), timer: setTimeout(this.#onExpiry, this.#remainingMs) };
  }

  pause(): void {
    if (!this.#running) return;
    clearTimeout(this.#running.timer);
    this.#remainingMs -= performance.now() - this.#running.since;
    this.#running = undefined;
  }
}
