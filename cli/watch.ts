import { followJournal } from "../protocol/follow.ts";
import type { SocketOptions } from "../protocol/socket.ts";
import type { Transcript } from "../protocol/transcript.ts";
import { type OutageOptions, watchOutages } from "./outages.ts";

export type WatchOptions<Head> = OutageOptions &
  Pick<SocketOptions, "url" | "WebSocket"> & {
    reachesBack(transcript: Transcript<Head>): boolean;
  };

/** Gives a journal's newest state whenever the reader is ready for it. Throws when there is no hope of more. */
export async function* watch<Head>(options: WatchOptions<Head>): AsyncGenerator<Transcript<Head>> {
  const WebSocket = await options.WebSocket;
  let unread: Transcript<Head> | undefined;
  let failure: unknown;
  let wake = (): void => {};
  using outages = watchOutages(options, (error) => {
    failure = error;
    wake();
  });
  const follower = followJournal<Head>({
    url: options.url,
    WebSocket,
    reachesBack: options.reachesBack,
    onStatus: outages.onStatus,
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
    follower.close();
  }
}
