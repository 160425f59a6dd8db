import type { Connection } from "partyserver";
import { type Bytes, Channel, endFrame, type Frame, WINDOW_BYTES } from "../../protocol/channel.ts";
import { type ChannelRequest, type Parcel, pack, unpack } from "../../protocol/channel-link.ts";
import { type Problem, problemOf, SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { silenceMs } from "../objects/peers.ts";
import { VIEWER_SILENCE_MS } from "../objects/viewers.ts";

const ANSWER_MS = 120_000;
const SLOW_ANSWER_MS: Partial<Record<ChannelRequest["ask"], number>> = {
  undo: limits.gitWorkMs,
  push: limits.gitWorkMs,
  lookAtRemotes: limits.gitWorkMs,
  remember: limits.memoryUpdateMs + ANSWER_MS,
};

/** The state is set once the runner has been told of the channel. */
export type ChannelConnection = Connection<{ connectedAt: number; channel: number }>;

export const CHANNEL_TAG = "channel";
export const channelTag = (channel: number): string => `${CHANNEL_TAG}-${channel}`;

/** Random, because a count would not survive hibernation. */
export const newChannelNumber = (): number => crypto.getRandomValues(new Uint32Array(1))[0] ?? 0;

const linkLost: Problem = {
  code: "runner_unavailable",
  message: "The connection to the task's runner was lost before it had answered.",
  hint: "Look at how things stand, then try again.",
};

export type ChannelOwner = {
  connections(tag: string): Iterable<ChannelConnection>;
  /** Resolves once the runner is connected, or throws. */
  admit(request: ChannelRequest): Promise<void>;
  runner(): Pick<WebSocket, "send"> | undefined;
};

/** A task's or a build's channels. Those of clients' sockets are passed through; those of HTTP requests end here. None is stored. */
export class Channels {
  readonly #ctx: DurableObjectState;
  readonly #owner: ChannelOwner;
  readonly #own = new Map<number, Channel>();

  constructor(ctx: DurableObjectState, owner: ChannelOwner) {
    this.#ctx = ctx;
    this.#owner = owner;
  }

  get isInUse(): boolean {
    return this.#own.size > 0 || this.#clients.length > 0;
  }

  get #clients(): ChannelConnection[] {
    return [...this.#owner.connections(CHANNEL_TAG)].filter(({ state }) => state !== null);
  }

  /** Gives the sandbox's answer, as JSON. */
  async ask(request: ChannelRequest, upload: ReadableStream<Bytes> | undefined): Promise<string> {
    const channel = await this.#open(request);
    const answer: Bytes[] = [];
    channel.onBytes = (bytes) => answer.push(bytes);
    if (upload) pour(upload, channel).catch(() => channel.end(linkLost));
    await begun(channel, channel.ended, SLOW_ANSWER_MS[request.ask] ?? ANSWER_MS);
    return new Blob(answer).text();
  }

  /** The sandbox sends no faster than the stream is read. */
  async stream(request: ChannelRequest): Promise<ReadableStream<Uint8Array>> {
    const channel = await this.#open(request);
    const { readable, writable } = new IdentityTransformStream();
    const writer = writable.getWriter();
    const firstBytes = Promise.withResolvers<undefined>();
    channel.onBytes = (bytes) => {
      firstBytes.resolve(undefined);
      return writer.write(bytes).catch(() => channel.end());
    };
    await begun(channel, Promise.race([firstBytes.promise, channel.ended]), ANSWER_MS);
    channel.ended.then((problem) => (problem ? writer.abort(problem.message) : writer.close())).catch(() => {});
    return readable;
  }

  async join(client: ChannelConnection, channel: number, request: ChannelRequest): Promise<void> {
    try {
      await this.#owner.admit(request);
    } catch (error) {
      if (!(error instanceof SlipwayError)) throw error;
      client.send(endFrame(problemOf(error)));
      client.close(1000, "Refused");
      return;
    }
    client.setState({ connectedAt: Date.now(), channel });
    this.#send({ channel, kind: "open", request });
  }

  hearClient(client: ChannelConnection, frame: Frame): void {
    if (frame.length > WINDOW_BYTES) this.cut(client);
    else if (client.state) this.#send({ channel: client.state.channel, kind: "frame", frame });
  }

  hearRunner(packed: Bytes): void {
    const parcel = unpack(packed);
    const own = this.#own.get(parcel.channel);
    if (own) {
      if (parcel.kind === "frame") own.receive(parcel.frame);
      else own.abandon(linkLost);
      return;
    }
    const [client] = this.#owner.connections(channelTag(parcel.channel));
    if (parcel.kind !== "frame") client?.close(4000, "Connect again.");
    else if (client) client.send(parcel.frame);
    else this.#send({ channel: parcel.channel, kind: "cut" });
  }

  cut(client: ChannelConnection): void {
    if (client.state) this.#send({ channel: client.state.channel, kind: "cut" });
    client.close(4000, "Connect again.");
  }

  /** A phone in a pocket must not keep its task awake. */
  cutSilent(): void {
    for (const client of this.#clients) if (silenceMs(this.#ctx, client) > VIEWER_SILENCE_MS) this.cut(client);
  }

  /** Channels do not outlive the link's socket. */
  cutAll(): void {
    for (const channel of this.#own.values()) channel.abandon(linkLost);
    for (const client of this.#clients) client.close(4000, "Connect again.");
  }

  /** Tells every client that there is nothing to connect to again. */
  endAll(problem: Problem): void {
    for (const client of this.#clients) client.send(endFrame(problem));
    this.cutAll();
  }

  async #open(request: ChannelRequest): Promise<Channel> {
    await this.#owner.admit(request);
    const number = newChannelNumber();
    const channel = new Channel((frame) => this.#send({ channel: number, kind: "frame", frame }));
    this.#own.set(number, channel);
    void channel.ended.then(() => this.#own.delete(number));
    this.#send({ channel: number, kind: "open", request });
    return channel;
  }

  #send(parcel: Parcel): void {
    this.#owner.runner()?.send(pack(parcel));
  }
}

async function pour(upload: ReadableStream<Bytes>, channel: Channel): Promise<void> {
  for await (const chunk of upload) {
    if (!channel.isOpen) return;
    await channel.write(chunk);
  }
}

/** Waits for an answer to begin, and throws the problem that came instead. */
async function begun(channel: Channel, beginning: Promise<Problem | undefined>, patienceMs: number): Promise<void> {
  const timer = setTimeout(() => channel.end(linkLost), patienceMs);
  const problem = await beginning;
  clearTimeout(timer);
  if (problem) throw SlipwayError.from(problem);
}
