import type { JournalMessage, ViewerMessage } from "./journal.ts";
import { openSocket, type Socket, type SocketOptions } from "./socket.ts";
import { reduce, type Transcript } from "./transcript.ts";

type Connection = Omit<SocketOptions, "onMessage">;

export type Viewer = Omit<Socket, "send"> & { send(message: ViewerMessage): void };

/** Reads a team's or a journal's socket, and acknowledges so that the edge knows this viewer keeps up. */
export function view<Message>(connection: Connection, onMessage: (message: Message) => void): Viewer {
  const send = (message: ViewerMessage): void => socket.send(JSON.stringify(message));
  const socket = openSocket({
    ...connection,
    onMessage(data) {
      const message: Message & { at?: number } = JSON.parse(data);
      if (message.at !== undefined) send({ type: "ack", at: message.at });
      onMessage(message);
    },
  });
  return { ...socket, send };
}

export type Follower = Omit<Socket, "send"> & {
  loadOlder(): void;
  /** Holds changes back until the transcript has this position, also across a reconnect. */
  loadBackTo(position: number): void;
};

export type FollowOptions<Head> = Connection & {
  /** Holds changes back, and pages, until the transcript reaches this far back. */
  reachesBack?(transcript: Transcript<Head>): boolean;
  onChange(transcript: Transcript<Head>): void;
};

/** Keeps a transcript equal to a journal. After a reconnect it reports nothing until it covers what it had before. */
export function followJournal<Head>({ reachesBack, onChange, ...connection }: FollowOptions<Head>): Follower {
  let transcript: Transcript<Head> | undefined;
  let reach = Number.POSITIVE_INFINITY;
  let paging = false;
  const oldest = (): number => transcript?.entries[0]?.position ?? 1;

  function loadOlder(): void {
    if (paging || oldest() === 1) return;
    paging = true;
    viewer.send({ type: "older", before: oldest(), from: reach < oldest() ? reach : undefined });
  }

  function loadBackTo(position: number): void {
    reach = Math.min(reach, Math.max(position, 1));
    if (reach < oldest()) loadOlder();
  }

  const viewer = view<JournalMessage<Head>>(connection, (message) => {
    if (message.type === "snapshot" || message.type === "older") paging = false;
    transcript = reduce(transcript, message);
    if (!transcript) return;
    const isShort = oldest() > reach || reachesBack?.(transcript) === false;
    if (oldest() > 1 && isShort) return loadOlder();
    reach = oldest();
    onChange(transcript);
  });
  return { loadOlder, loadBackTo, probe: viewer.probe, close: viewer.close };
}
