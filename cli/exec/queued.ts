import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { Transcript } from "../../protocol/transcript.ts";
import type { Connection } from "../connection.ts";
import { describeRequest } from "../descriptions/requests.ts";
import { describePause } from "../descriptions/tasks.ts";
import { breakSilence, progress } from "../terminal.ts";

/** Why a message at `place` in the queue has not been sent. */
function reasons({ id, turn, queue, pause, requests }: Task, place: number): string[] {
  const where = queue[place]?.steer
    ? `The message is on its way into turn ${turn.number}.`
    : `The message is number ${place + 1} in the queue, behind turn ${turn.number}.`;
  return [where, ...(pause ? [describePause(pause)] : []), ...requests.map((request) => describeRequest(id, request))];
}

/** Waits until a queued message opens a turn or joins one. An interruption takes it back, and spares the running turn. */
export async function turnOfQueued(
  edge: Connection,
  task: string,
  message: string,
  interrupted: Promise<void>,
): Promise<number> {
  const placeIn = ({ head }: Transcript<Task>): number => head.queue.findIndex(({ id }) => id === message);
  const turnIn = ({ entries }: Transcript<Task>): number | undefined =>
    entries.find(({ body }) => body.kind === "message" && body.message === message)?.turn;
  let isWaiting = true;
  interrupted
    .then(async () => {
      if (isWaiting) await edge.call("DELETE /teams/:team/tasks/:task/queue/:message", { ...edge.at(task), message });
    })
    .catch((error: unknown) => progress(`The message could not be taken back: ${messageOf(error)}`));

  // The message may have left the queue, and the newest page too, before the socket opened.
  let isLocated = false;
  const transcripts = edge.watchTask(task, (transcript) => {
    isLocated ||= placeIn(transcript) >= 0 || turnIn(transcript) !== undefined;
    return isLocated;
  });
  using _ = breakSilence("The message is still queued");
  let told: string[] = [];
  for await (const transcript of transcripts) {
    const { head } = transcript;
    const turn = turnIn(transcript);
    isWaiting = turn === undefined;
    if (turn !== undefined) return turn;
    const place = placeIn(transcript);
    if (place < 0) break;
    if (head.queuePaused && !head.queue[place]?.steer) {
      const hint = `It runs once the queue goes on: slipway queue resume ${task}\nTo drop it: slipway queue delete ${task} ${message}`;
      throw new SlipwayError("wrong_state", "The queue is paused, and the message is still in it.", hint);
    }
    const news = reasons(head, place);
    for (const line of news) if (!told.includes(line)) progress(line);
    told = news;
  }
  throw new SlipwayError("stopped", "The message was deleted from the queue.", "It never reached Codex.");
}
