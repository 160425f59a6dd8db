import { z } from "zod";
import { type Problem, problemOf } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { CALL_SAMPLE_RATE, type SpeechItem } from "../../protocol/voice.ts";
import type { AppServer } from "../codex/app-server.ts";
import { type Handlers, handle, on } from "../codex/handlers.ts";
import { inject } from "../codex/inject.ts";
import type { TaskRecord } from "../tasks/record.ts";
import type { TurnEntries } from "../tasks/turn-entries.ts";
import { dropped, type Line } from "./line.ts";

const TOLD_CHARACTERS = 16_000;

/** The gateway knows the events of this version alone. */
const SESSION = { outputModality: "audio", version: "v2", transport: { type: "websocket" } } as const;

const Id = z.string().max(200);
const Segment = z.object({
  type: z.literal("transcriptSegment"),
  id: Id,
  role: z.enum(["user", "assistant"]),
  text: z.string(),
});
type Segment = z.infer<typeof Segment>;

const tooLong: Problem = {
  ...dropped(""),
  message: `The call reached its limit of ${limits.callMs / 60_000} minutes.`,
};

export type CallContext = { appServer: AppServer; threadId: string; entries: TurnEntries; record: TaskRecord };

/** A realtime conversation in Codex, between a line and the journal. What it asks of Codex runs as Codex's own turns. */
export class Call {
  readonly line: Line;
  /** The voice has passed a request on to Codex, whose turn may have yet to be announced. */
  onHandoff: () => void = () => {};
  readonly #context: CallContext;
  readonly #open = new Map<string, Segment>();
  /** What was said after the newest request. Codex's thread has only what came before. */
  #untold = "";

  readonly #handlers: Handlers<undefined> = {
    "thread/realtime/started": () => this.line.goLive(),
    "thread/realtime/outputAudio/delta": on({ audio: z.object({ data: z.string() }) }, ({ audio }) =>
      this.line.play(Buffer.from(audio.data, "base64")),
    ),
    "thread/realtime/itemAdded": on({ item: z.object({ type: z.string() }) }, ({ item }) => {
      if (item.type === "input_audio_buffer.speech_started") this.line.interrupt();
      if (item.type !== "handoff_request") return;
      this.#untold = "";
      this.onHandoff();
    }),
    "thread/realtime/item/started": on({ item: Segment }, ({ item }) => this.#put(item, "open")),
    "thread/realtime/item/completed": on({ item: Segment }, ({ item }) => this.#put(item, "done")),
    "thread/realtime/item/transcript/delta": on({ itemId: Id, delta: z.string() }, ({ itemId, delta }) => {
      const segment = this.#open.get(itemId);
      if (segment && segment.text.length < limits.entryCharacters) segment.text += delta;
      this.#context.entries.append(itemId, delta);
    }),
    "thread/realtime/error": on({ message: z.string() }, ({ message }) =>
      this.line.end(dropped(`The voice model failed: ${message.slice(0, 500)}`)),
    ),
    "thread/realtime/closed": () => this.line.end(dropped("The model provider ended it.")),
  };

  constructor(context: CallContext, line: Line) {
    this.#context = context;
    this.line = line;
  }

  hear(method: string, params: unknown): void {
    if (!this.line.isOver) handle(this.#handlers, method, params, undefined);
  }

  /** Resolves when the call is over, with a problem unless the caller hung up. */
  async hold(): Promise<Problem | undefined> {
    const { appServer, threadId } = this.#context;
    const { line } = this;
    const timer = setTimeout(() => line.end(tooLong), limits.callMs);
    const fail = (error: unknown): void => line.end(dropped(problemOf(error).message));
    line.onSound = (sound) => {
      const data = Buffer.from(sound).toString("base64");
      const audio = { data, sampleRate: CALL_SAMPLE_RATE, numChannels: 1, samplesPerChannel: null, itemId: null };
      return appServer.call("thread/realtime/appendAudio", { threadId, audio }).catch(fail);
    };
    await line.answered();
    const isStarted = !line.isOver;
    if (isStarted) await appServer.call("thread/realtime/start", { threadId, ...SESSION }).catch(fail);
    const problem = await line.ended;
    clearTimeout(timer);
    for (const segment of [...this.#open.values()]) this.#put(segment, "done");
    if (isStarted) await appServer.call("thread/realtime/stop", { threadId }).catch(() => {});
    if (this.#untold) await this.#tellCodex();
    return problem;
  }

  #put(segment: Segment, state: "open" | "done"): void {
    const { id, role, text } = segment;
    const item: SpeechItem = { type: "speech", id, role, isResult: true };
    this.#context.entries.put(id, { text, body: { kind: "item", item, state } }, state);
    this.#open.delete(id);
    if (state === "open") this.#open.set(id, segment);
    else if (text) this.#untold = `${this.#untold}\n${role}: ${text}`.slice(-TOLD_CHARACTERS);
  }

  /** In its thread, the words also reach forks and the memory. A Codex that has ended gets them with its next turn. */
  async #tellCodex(): Promise<void> {
    const { appServer, threadId, record } = this.#context;
    const text = `A voice call has ended, of which this part was not passed on. It is context, and asks for nothing:${this.#untold}`;
    await inject(appServer, threadId, { user: [text] }).catch(() => record.tellCodex(text));
  }
}
