import { useCallback, useEffect, useRef, useState } from "react";
import { type Follower, followJournal } from "../../protocol/follow.ts";
import type { Transcript } from "../../protocol/transcript.ts";
import { watchSocket } from "./sockets.ts";

export type Journal<Head> = {
  transcript: Transcript<Head> | undefined;
  /** The socket was refused or lost. It keeps trying. */
  dropped: boolean;
  loadOlder(): void;
};

/** Follows one journal. Give the component a `key` to follow another. */
export function useJournal<Head>(url: string): Journal<Head> {
  const [transcript, setTranscript] = useState<Transcript<Head>>();
  const [dropped, setDropped] = useState(false);
  const follower = useRef<Follower>(undefined);

  useEffect(() => {
    follower.current = followJournal<Head>({
      url,
      onChange: setTranscript,
      onStatus: (connected) => setDropped(!connected),
    });
    return watchSocket(follower.current);
  }, [url]);

  const loadOlder = useCallback(() => follower.current?.loadOlder(), []);
  return { transcript, dropped, loadOlder };
}
