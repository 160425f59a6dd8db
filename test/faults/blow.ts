import type { Random } from "./random.ts";
import type { Stack } from "./stack.ts";

/** A fault that has hit something. */
export type Blow = {
  /** The only ending that it may give a turn. Most may give none. */
  excuses?: "codex_ended" | "runner_lost" | "runner_drained";
  /** The one task that it hit, where that is known. */
  task?: string | undefined;
  /** The token of the one runner that it hit. */
  runner?: string;
  /** Resolves when the fault has run its course. */
  over?: Promise<unknown>;
};

/** `strike` gives nothing if there is nothing to hit just now, and is then tried again. */
export type Fault = {
  name: string;
  weight: number;
  strike(stack: Stack, random: Random): Blow | undefined | Promise<Blow | undefined>;
};
