import { encode, resampler } from "./pcm.ts";

// This runs on the browser's audio thread, whose globals TypeScript has no library for.
declare const sampleRate: number;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: typeof Capture): void;

const FRAMES_PER_SECOND = 10;

/** Posts what it hears as frames of PCM at the rate that it is given. */
class Capture extends AudioWorkletProcessor {
  readonly #take: (piece: Float32Array) => void;

  constructor({ processorOptions: { rate } }: { processorOptions: { rate: number } }) {
    super();
    const frame = new Float32Array(rate / FRAMES_PER_SECOND);
    let filled = 0;
    this.#take = resampler(sampleRate, rate, (sample) => {
      frame[filled] = sample;
      filled = (filled + 1) % frame.length;
      if (filled === 0) this.port.postMessage(encode(frame));
    });
  }

  process([channels]: Float32Array[][]): boolean {
    if (channels?.[0]) this.#take(channels[0]);
    return true;
  }
}

registerProcessor("capture", Capture);
