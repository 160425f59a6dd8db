import { setTimeout as sleep } from "node:timers/promises";
import { problemOf, SlipwayError } from "../protocol/errors.ts";
import { followJournal } from "../protocol/follow.ts";
import type { Transcript } from "../protocol/transcript.ts";
import { progress } from "./terminal.ts";

/** Long enough for a restart of the edge. */
const OFFLINE_MS = 30_000;
const PROBE_PAUSE_MS = 1000;

export function socketWithToken(token: string): typeof WebSocket {
  return class extends WebSocket {
    constructor(url: string | URL) {
      super(url, { headers: { authorization: `Bearer ${token}` } });
    }
  };
}

export type WatchOptions<Head> = {
  url: string;
  token: string;
  reachesBack(transcript: Transcript<Head>): boolean;
  /** Any request for the same thing over HTTP, which can say why a socket is refused. */
  probe(): Promise<unknown>;
  /** What to do if the edge stays away. */
  hint: string;
};

/** Gives a journal's newest state whenever the reader is ready for it. Throws when there is no hope of more. */
export async function* watch<Head>(options: WatchOptions<Head>): AsyncGenerator<Transcript<Head>> {
  let unread: Transcript<Head> | undefined;
  let failure: unknown;
  let wake = (): void => {};
  let outage: AbortController | undefined;

  function fail(error: unknown): void {
    failure = error;
    wake();
  }

  async function probeUntil(signal: AbortSignal): Promise<void> {
    let cause = "Slipway answers, but does not accept a WebSocket.";
    const giveUp = setTimeout(() => fail(new SlipwayError("edge_unreachable", cause, options.hint)), OFFLINE_MS);
    signal.addEventListener("abort", () => clearTimeout(giveUp));
    for (let attempt = 0; await sleep(PROBE_PAUSE_MS, true, { signal }).catch(() => false); attempt += 1) {
      if (attempt === 0) progress("The connection to Slipway is lost. Reconnecting.");
      await options.probe().catch((error: unknown) => {
        const problem = problemOf(error);
        cause = problem.message;
        if (problem.code !== "edge_unreachable" && problem.code !== "internal") fail(error);
      });
    }
  }

  function onStatus(connected: boolean): void {
    if (connected) {
      outage?.abort();
      outage = undefined;
    } else if (!outage) {
      outage = new AbortController();
      void probeUntil(outage.signal);
    }
  }

  const follower = followJournal<Head>({
    url: options.url,
    WebSocket: socketWithToken(options.token),
    reachesBack: options.reachesBack,
    onStatus,
    onChange(transcript) {
      unread = transcript;
      wake();
    },
  });
  try {
    for (;;) {
      if (!unread && !failure) await new Promise<void>((resolve) => (wake = resolve));
      if (!unread) throw failure;
      const transcript = unread;
      unread = undefined;
      yield transcript;
    }
  } finally {
    outage?.abort();
    outage = new AbortController();
    follower.close();
  }
}
