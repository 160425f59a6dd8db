import type { Bytes } from "../../protocol/channel.ts";
import { limits } from "../../protocol/limits.ts";
import { canChooseSpeaker, chosenDevices, onChosen } from "./devices.ts";
import { CALL_RATE, decode, SAMPLE_BYTES } from "./pcm.ts";

/** Sound starts this late after a pause, so that a piece that is a little late leaves no gap. */
const HEAD_START_SECONDS = 0.1;

/** Plays a call's sound through the chosen speaker, each piece right after the last. */
export class Speaker {
  // At the sound's own rate. Pieces that were resampled one by one would click where they meet.
  readonly #context = new AudioContext({ sampleRate: CALL_RATE });
  readonly #output = new GainNode(this.#context);
  /** More browsers can send an element's sound to a device than a context's. */
  readonly #element = new Audio();
  readonly #unplayed = new Set<AudioBufferSourceNode>();
  readonly #unsubscribe = onChosen("audiooutput", () => void this.#route());
  /** In samples. */
  #end = 0;
  /** A piece may end within a sample. */
  #rest: number[] = [];

  constructor() {
    void this.#route();
  }

  play(piece: Bytes): void {
    const bytes = this.#rest.length > 0 ? Uint8Array.from([...this.#rest, ...piece]) : piece;
    const samples = decode(bytes);
    this.#rest = [...bytes.subarray(samples.length * SAMPLE_BYTES)];
    const now = this.#context.currentTime;
    // A model speaks faster than it is heard, and what waits here takes memory as a recording does.
    if (samples.length === 0 || this.#end / CALL_RATE - now > limits.recordingMs / 1000) return;
    if (this.#end / CALL_RATE <= now) this.#end = Math.ceil((now + HEAD_START_SECONDS) * CALL_RATE);

    const buffer = new AudioBuffer({ length: samples.length, sampleRate: CALL_RATE });
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#output);
    source.onended = () => this.#unplayed.delete(source);
    source.start(this.#end / CALL_RATE);
    this.#unplayed.add(source);
    this.#end += samples.length;
  }

  dropUnplayed(): void {
    for (const source of this.#unplayed) source.stop();
    this.#unplayed.clear();
    this.#end = 0;
    this.#rest = [];
  }

  close(): void {
    this.#unsubscribe();
    this.#element.srcObject = null;
    void this.#context.close();
  }

  async #route(): Promise<void> {
    const id = chosenDevices.get().audiooutput;
    this.#output.disconnect();
    this.#element.srcObject = null;
    if (!id || !canChooseSpeaker()) {
      this.#output.connect(this.#context.destination);
      return;
    }
    const destination = new MediaStreamAudioDestinationNode(this.#context);
    this.#output.connect(destination);
    this.#element.srcObject = destination.stream;
    // The system's speaker stands in for one that is gone.
    await this.#element.setSinkId(id).catch(() => this.#element.setSinkId(""));
    // Another choice, or the end of the call, may overtake it.
    await this.#element.play().catch(() => {});
  }
}
