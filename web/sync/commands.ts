import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { problemOf, SlipwayError } from "../../protocol/errors.ts";
import { t } from "../language/text.ts";
import { randomKey } from "./client.ts";
import { useTeam } from "./session.ts";

const ANSWER_MS = 20_000;
/** For a request that waits on a runner, Git or somebody's server. */
export const SLOW_ANSWER_MS = 120_000;

/** Gives up on a request that a dead connection would leave hanging. */
export function withDeadline<Result>(send: (signal: AbortSignal) => Promise<Result>, ms = ANSWER_MS): Promise<Result> {
  const signal = AbortSignal.timeout(ms);
  return send(signal).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    const message = t("Slipway did not answer within {seconds} seconds.", { seconds: ms / 1000 });
    throw new SlipwayError("timed_out", message, t("Check that you are online, and try again."));
  });
}

/** Whether a request failed on the way, rather than being refused. An answer that breaks off is no `SlipwayError`. */
export function isConnectionFailure(error: unknown): boolean {
  return !(error instanceof SlipwayError) || error.code === "edge_unreachable" || error.code === "timed_out";
}

export type Envelope = { team: string; task: string; idempotencyKey: string; signal: AbortSignal };

/** Sends under a deadline, and once more if the connection fails. */
export function sendOnce(
  send: (keys: Pick<Envelope, "idempotencyKey" | "signal">) => Promise<unknown>,
): Promise<unknown> {
  const idempotencyKey = randomKey();
  const attempt = (): Promise<unknown> => withDeadline((signal) => send({ idempotencyKey, signal }));
  // Perhaps only the answer was lost. Under the same key the command cannot count twice.
  return attempt().catch((error: unknown) => {
    if (problemOf(error).code !== "edge_unreachable") throw error;
    return attempt();
  });
}

/** A command to a task. What it did is shown from the task's socket, so every device sees the same. */
export function useCommand<Input = void>(
  task: string,
  send: (envelope: Envelope, input: Input) => Promise<unknown>,
): UseMutationResult<unknown, Error, Input> {
  const team = useTeam();
  return useMutation({
    mutationFn: (input: Input) => sendOnce((keys) => send({ team, task, ...keys }, input)),
  });
}
