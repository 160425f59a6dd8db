import { EventEmitter, once } from "node:events";
import type { WebSocket } from "ws";

export const CALL_USAGE = { input_tokens: 300, input_token_details: { cached_tokens: 100 }, output_tokens: 60 };

/** A recording in one channel, of 16 bits at 16 kHz. */
export function wavOf(seconds: number): Buffer {
  const head = Buffer.from(
    "RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0\x80\x3e\0\0\0\x7d\0\0\x02\0\x10\0data....",
    "latin1",
  );
  const sound = Buffer.alloc(32_000 * seconds, 1);
  head.writeUInt32LE(sound.length + 36, 4);
  head.writeUInt32LE(sound.length, 40);
  return Buffer.concat([head, sound]);
}

/** The provider's end of one realtime conversation, which a test speaks through. */
export class RealtimeCall {
  /** All that it was sent but sound. */
  readonly events = [];
  /** The caller's PCM. */
  sound = Buffer.alloc(0);
  isClosed = false;
  /** It sends the caller's sound back as its own. */
  isEcho = false;
  readonly #socket: WebSocket;
  readonly #changes = new EventEmitter();

  constructor(socket: WebSocket) {
    this.#socket = socket;
    socket.on("message", (data) => {
      const event = JSON.parse(String(data));
      if (event.type !== "input_audio_buffer.append") this.events.push(event);
      else if (this.isEcho) this.send({ type: "response.output_audio.delta", item_id: "echo", delta: event.audio });
      else this.sound = Buffer.concat([this.sound, Buffer.from(event.audio, "base64")]);
      if (event.type === "session.update") this.send({ type: "session.updated", session: { id: "sess_1" } });
      this.#changes.emit("change");
    });
    socket.on("close", () => {
      this.isClosed = true;
      this.#changes.emit("change");
    });
  }

  async until(condition: (call: RealtimeCall) => unknown): Promise<void> {
    while (!condition(this)) await once(this.#changes, "change");
  }

  send(...events: object[]): void {
    for (const event of events) this.#socket.send(JSON.stringify(event));
  }

  /** The caller has said this. */
  hear(transcript: string): void {
    const item_id = crypto.randomUUID();
    const usage = { type: "tokens", input_tokens: 10, output_tokens: 3 };
    this.send(
      { type: "input_audio_buffer.speech_started", item_id },
      { type: "conversation.item.input_audio_transcription.completed", item_id, transcript, usage },
    );
  }

  /** Begins an answer, with a tone of this many seconds for its sound. */
  begin(words: string, seconds = 0.2): string {
    const item_id = crypto.randomUUID();
    const tone = Int16Array.from({ length: 24_000 * seconds }, (_, sample) => 8000 * Math.sin(sample / 10));
    this.send(
      { type: "response.created", response: { id: item_id } },
      { type: "response.output_audio.delta", item_id, delta: Buffer.from(tone.buffer).toString("base64") },
      { type: "response.output_audio_transcript.delta", item_id, delta: words },
    );
    return item_id;
  }

  say(transcript: string, seconds?: number): void {
    const item_id = this.begin(transcript, seconds);
    this.send(
      { type: "response.output_audio_transcript.done", item_id, transcript },
      { type: "response.done", response: { id: item_id, usage: CALL_USAGE } },
    );
  }

  /** Passes a request on to Codex. */
  delegate(prompt: string): void {
    const id = crypto.randomUUID();
    const item = {
      id,
      type: "function_call",
      name: "background_agent",
      call_id: id,
      arguments: JSON.stringify({ prompt }),
    };
    this.send({ type: "conversation.item.done", item });
  }

  drop(): void {
    this.#socket.terminate();
  }
}
