import { postToForge } from "../forge-events/posting.ts";
import { readHint } from "../forge-events/reading.ts";
import { postToLinear } from "../linear/activities.ts";
import { heardIn } from "../linear/events.ts";
import type { Desk, Heard, Letter, Reply, Signal, Thread } from "./asks.ts";

// The places where people ask for work: how each is read, and how it is answered.

/** A comment notifies everybody who follows its issue, so a forge is told only what is worth that. */
const SHOWN: Record<Thread["kind"], (reply: Reply) => boolean> = {
  forge: (reply) => reply.type !== "progress" && (reply.type !== "received" || reply.waitsUntil !== null),
  linear: () => true,
};

export const isShown = ({ kind }: Thread, reply: Reply): boolean => SHOWN[kind](reply);

export function read(desk: Desk, signal: Signal): Promise<Heard[]> {
  switch (signal.kind) {
    case "forge":
      return readHint(desk, signal.hint);
    case "linear":
      return heardIn(desk, signal.event);
  }
}

export function send(
  { env, automation: { team } }: Desk,
  { thread, ...letter }: Letter,
  isRetry: boolean,
): Promise<void> {
  switch (thread.kind) {
    case "forge":
      return postToForge(env, team, { ...letter, thread }, isRetry);
    case "linear":
      return postToLinear(env, team, { ...letter, thread }, isRetry);
  }
}
