import type { Bytes } from "../../protocol/channel.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { attachFiles } from "../attachments/uploads.ts";
import { type Draft, draftsAwaitingSound, editDraft } from "../composer/draft.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { SLOW_ANSWER_MS, withDeadline } from "../sync/commands.ts";
import { createStore, type Store } from "../sync/store.ts";
import { Microphone } from "./microphone.ts";
import { SAMPLE_BYTES, wavFile } from "./pcm.ts";

/** Enough for speech, and the longest recording stays within an attachment's size. */
const SAMPLE_RATE = 16_000;

export type Purpose = "dictation" | "attachment";

/** Where a recording goes. The subject decides whose connection transcribes it. */
export type Target = {
  team: string;
  draft: Store<Draft>;
  subject: { task?: string; environment?: string; shared: `${boolean}` };
};

export type RecordingState =
  | { phase: "opening" | "recording" | "transcribing" | "done" }
  /** With `isKept`, the sound is there to be transcribed again. */
  | { phase: "failed"; error: unknown; isKept: boolean };

// The sound is in this page alone.
addEventListener("beforeunload", (event) => {
  if (draftsAwaitingSound.get().length > 0) event.preventDefault();
});

function fileName(): string {
  const now = new Date();
  const time = [now.getHours(), now.getMinutes(), now.getSeconds()].map((part) => String(part).padStart(2, "0"));
  return `recording-${time.join("")}.wav`;
}

function append(draft: Store<Draft>, text: string): void {
  const { prompt } = draft.get();
  editDraft(draft, { prompt: /\S$/.test(prompt) ? `${prompt} ${text}` : prompt + text });
}

/** Sound on its way into a draft, as text or as a file. It begins as it is made. */
export class Recording {
  readonly state = createStore<RecordingState>({ phase: "opening" });
  readonly milliseconds = createStore(0);
  readonly microphone = new Microphone(
    SAMPLE_RATE,
    (frame) => this.#keep(frame),
    () => this.leave(),
  );
  readonly purpose: Purpose;
  readonly #target: Target;
  readonly #cancelled = new AbortController();
  #frames: Bytes[] = [];

  constructor(purpose: Purpose, target: Target) {
    this.purpose = purpose;
    this.#target = target;
    this.state.subscribe(() => this.#tellDraft());
    this.#tellDraft();
    this.microphone.open().catch((error: unknown) => {
      this.microphone.close();
      this.#fail(error, false);
    });
  }

  /** Until it is in the draft, or given up. */
  get isPending(): boolean {
    const state = this.state.get();
    return state.phase === "failed" ? state.isKept : state.phase !== "done";
  }

  /** Also tries a failed dictation again. */
  finish(): void {
    this.microphone.close();
    const file = wavFile(fileName(), this.#frames, SAMPLE_RATE);
    if (this.purpose === "attachment") {
      attachFiles(this.#target.team, this.#target.draft, [file]);
      this.discard();
      return;
    }
    this.state.set({ phase: "transcribing" });
    this.#transcribe(file).then(
      () => this.discard(),
      (error: unknown) => this.#fail(error, true),
    );
  }

  discard(): void {
    this.microphone.close();
    this.#cancelled.abort();
    this.#frames = [];
    this.state.set({ phase: "done" });
  }

  /** The microphone closes with its page, and what was said until then goes into the draft. */
  leave(): void {
    const { phase } = this.state.get();
    if (phase === "recording") this.finish();
    else if (phase === "opening") this.discard();
  }

  #tellDraft(): void {
    const { draft } = this.#target;
    const others = draftsAwaitingSound.get().filter((other) => other !== draft);
    draftsAwaitingSound.set(this.isPending ? [...others, draft] : others);
  }

  #keep(frame: Bytes): void {
    if (this.#frames.push(frame) === 1) this.state.set({ phase: "recording" });
    this.milliseconds.set(this.milliseconds.get() + (1000 * frame.length) / SAMPLE_BYTES / SAMPLE_RATE);
    if (this.milliseconds.get() >= limits.recordingMs) this.finish();
  }

  #fail(error: unknown, isKept: boolean): void {
    if (!this.#cancelled.signal.aborted) this.state.set({ phase: "failed", error, isKept });
  }

  async #transcribe(file: File): Promise<void> {
    const { team, draft, subject: query } = this.#target;
    const bytes = new Uint8Array(await file.arrayBuffer());
    const { text } = await withDeadline((deadline) => {
      const signal = AbortSignal.any([deadline, this.#cancelled.signal]);
      return client.call("POST /teams/:team/voice/transcriptions", { team, query, bytes, signal });
    }, SLOW_ANSWER_MS);
    if (text.trim() === "") {
      const hint = t("Check which microphone is chosen, and dictate again.");
      throw new SlipwayError("invalid_request", t("No words were heard in the recording."), hint);
    }
    append(draft, text.trim());
  }
}
