import type { Problem } from "./errors.ts";

// Endings that both the edge and a runner can be the one to report.

export const stopped: Problem = {
  code: "stopped",
  message: "The turn was stopped.",
  hint: "Its files are kept. Send a message to go on.",
};

export const runnerDrained: Problem = {
  code: "runner_drained",
  message: "The runner was drained before the work ended.",
  hint: "The task's files are kept. Continue it, and another runner takes over.",
};

export const runnerLost: Problem = {
  code: "runner_lost",
  message: "The runner stopped or lost contact before the work ended.",
  hint: "Nothing was run again by itself. Try again: it waits for the runner, or goes on with another.",
};

export const buildCancelled: Problem = { code: "stopped", message: "The build was cancelled.", hint: "Build again." };

export const noBuildFiles: Problem = {
  code: "wrong_state",
  message: "A terminal opens only in a build whose setup failed, while its runner still has the files.",
  hint: "Build again.",
};
