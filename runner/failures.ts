import { type Problem, problemOf } from "../protocol/errors.ts";

/** The problem to report for an error. A full disk breaks things in many ways, so it is recognised by its words. */
export function explain(error: unknown): Problem {
  const problem = problemOf(error);
  if (!/ENOSPC|EDQUOT|No space left on device|Disk quota exceeded/i.test(problem.message)) return problem;
  return {
    code: "disk_full",
    message: "The runner's disk is full.",
    hint: "Free some space on the runner, then try again.",
  };
}

/** Settles as `promise` does, or rejects as soon as `signal` aborts. */
export function unlessAborted<Value>(promise: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
