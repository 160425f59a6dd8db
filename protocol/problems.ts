import type { Problem } from "./errors.ts";

// Endings that both the edge and a runner can be the one to report.

export const stopped: Problem = {
  code: "stopped",
  message: "The turn was stopped.",
  hint: "Its files are kept. Send a message to go on.",
};

export const runnerLost: Problem = {
  code: "runner_lost",
  message: "The runner stopped or lost contact before the work ended.",
  hint: "Nothing was run again by itself. Try again once the runner is back.",
};
