import { type Bytes, Channel } from "./channel.ts";
import type { Problem } from "./errors.ts";
import { openSocket, type Socket, type SocketOptions } from "./socket.ts";

export type ChannelOptions<Incoming> = Pick<SocketOptions, "url" | "WebSocket" | "onStatus"> & {
  /** More arrives only as this resolves. */
  onBytes?(bytes: Bytes): unknown;
  onMessage(message: Incoming): void;
  /** The other end has ended it, and it does not connect again. */
  onEnd(problem: Problem | undefined): void;
};

/** What is written or sent while disconnected is dropped. */
export type ChannelFollower<Outgoing> = Pick<Channel<Outgoing>, "write" | "send"> & Omit<Socket, "send">;

/** Keeps a channel to a sandbox open. After a lost connection a new channel begins, as if for the first time. */
export function followChannel<Incoming, Outgoing>(options: ChannelOptions<Incoming>): ChannelFollower<Outgoing> {
  let channel: Channel<Outgoing> | undefined;

  function drop(): void {
    const dropped = channel;
    channel = undefined;
    dropped?.abandon();
  }

  function begin(): void {
    const begun = new Channel<Outgoing>(socket.send);
    channel = begun;
    begun.onBytes = (bytes) => options.onBytes?.(bytes);
    begun.onMessage = (message) => options.onMessage(message as Incoming);
    void begun.ended.then((problem) => {
      if (channel !== begun) return;
      socket.close();
      options.onEnd(problem);
    });
  }

  const socket = openSocket({
    url: options.url,
    WebSocket: options.WebSocket,
    onMessage: (text) => channel?.receive(text),
    onBytes: (bytes) => channel?.receive(bytes),
    onStatus(connected) {
      if (channel?.isOpen === false) return;
      if (connected) begin();
      else drop();
      options.onStatus?.(connected);
    },
  });

  return {
    write: async (bytes) => channel?.write(bytes),
    send: (message) => channel?.send(message),
    probe: socket.probe,
    close() {
      drop();
      socket.close();
    },
  };
}
