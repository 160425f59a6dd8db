import { EventEmitter, once } from "node:events";
import type { Problem } from "../../protocol/errors.ts";
import { type ChannelFollower, followChannel } from "../../protocol/follow-channel.ts";
import type { Install } from "./install.ts";
import { socketWithToken } from "./socket.ts";

/** A client of a channel, with all that it has received since it last connected. */
export class ChannelClient {
  text = "";
  bytes = 0;
  messages = [];
  end: { problem: Problem | undefined } | undefined;
  /** Bytes are not acknowledged until this resolves. */
  digesting = Promise.resolve();
  readonly channel: ChannelFollower<unknown>;
  readonly #changes = new EventEmitter();
  readonly #decoder = new TextDecoder();

  constructor(url: string, token: string) {
    const changed = () => this.#changes.emit("change");
    this.channel = followChannel({
      url,
      WebSocket: socketWithToken(token),
      onStatus: (connected) => {
        if (connected) Object.assign(this, { text: "", bytes: 0, messages: [], isConnected: true });
        changed();
      },
      onBytes: (bytes) => {
        this.text += this.#decoder.decode(bytes, { stream: true });
        this.bytes += bytes.length;
        changed();
        return this.digesting;
      },
      onMessage: (message) => {
        this.messages.push(message);
        changed();
      },
      onEnd: (problem) => {
        this.end = { problem };
        changed();
      },
    });
  }

  static toTerminal({ client, team, token }: Install, task: string, terminal: string): Promise<ChannelClient> {
    const url = client.url("GET /teams/:team/tasks/:task/terminals/:terminal/socket", { team, task, terminal });
    return new ChannelClient(url, token).until(({ messages, end }) => messages.length > 0 || end);
  }

  static toCall({ client, team, token }: Install, task: string): Promise<ChannelClient> {
    const url = client.url("GET /teams/:team/tasks/:task/call/socket", { team, task });
    return new ChannelClient(url, token).until(({ messages, end }) => messages.length > 0 || end);
  }

  static toFiles({ client, team, token }: Install, task: string): Promise<ChannelClient> {
    const url = client.url("GET /teams/:team/tasks/:task/files/socket", { team, task });
    return new ChannelClient(url, token).until(({ isConnected }) => isConnected);
  }

  async until(condition: (client: ChannelClient) => unknown): Promise<ChannelClient> {
    while (!condition(this)) await once(this.#changes, "change");
    return this;
  }

  shows(text: string): Promise<ChannelClient> {
    return this.until(() => this.text.includes(text));
  }

  type(text: string): Promise<void> {
    return this.channel.write(Buffer.from(text));
  }

  [Symbol.dispose](): void {
    this.channel.close();
  }
}
