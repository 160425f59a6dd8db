import type { Bytes } from "../../protocol/channel.ts";
import type { CALL_SAMPLE_RATE } from "../../protocol/voice.ts";

// Sound travels as 16-bit little-endian samples in one channel.

/** The type keeps it equal to the protocol's, whose file would bring zod along. */
export const CALL_RATE: typeof CALL_SAMPLE_RATE = 24_000;

export const SAMPLE_BYTES = 2;
const FULL_SCALE = 0x8000;
const WAV_HEADER_BYTES = 44;

/** The range of loudness that the level's meter shows. */
const METER_DECIBELS = 60;

const viewOf = (bytes: Bytes): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export function encode(samples: Float32Array): Bytes {
  const bytes = new Uint8Array(samples.length * SAMPLE_BYTES);
  const view = viewOf(bytes);
  for (const [index, sample] of samples.entries()) {
    const value = Math.max(-FULL_SCALE, Math.min(FULL_SCALE - 1, Math.round(sample * FULL_SCALE)));
    view.setInt16(index * SAMPLE_BYTES, value, true);
  }
  return bytes;
}

export function decode(bytes: Bytes): Float32Array<ArrayBuffer> {
  const view = viewOf(bytes);
  const length = Math.floor(bytes.length / SAMPLE_BYTES);
  return Float32Array.from({ length }, (_, index) => view.getInt16(index * SAMPLE_BYTES, true) / FULL_SCALE);
}

/** From 0 to 1, as the ear judges it. */
export function levelOf(bytes: Bytes): number {
  const peak = decode(bytes).reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
  return Math.max(0, 1 + (20 * Math.log10(peak)) / METER_DECIBELS);
}

/** Takes a stream in pieces of any length. Each sample that it emits is the mean of the time that it covers. */
export function resampler(from: number, to: number, emit: (sample: number) => void): (piece: Float32Array) => void {
  // Time counts in units of which an incoming sample has `to` and an outgoing one `from`, so that nothing drifts.
  let covered = 0;
  let sum = 0;
  return (piece) => {
    for (const sample of piece) {
      for (let left = to; left > 0; ) {
        const share = Math.min(left, from - covered);
        sum += sample * share;
        covered += share;
        left -= share;
        if (covered < from) break;
        emit(sum / from);
        covered = 0;
        sum = 0;
      }
    }
  };
}

export function wavFile(name: string, frames: Bytes[], rate: number): File {
  const size = frames.reduce((sum, frame) => sum + frame.length, 0);
  const header = new Uint8Array(WAV_HEADER_BYTES);
  const view = viewOf(header);
  const write = (offset: number, text: string): void => header.set(new TextEncoder().encode(text), offset);
  write(0, "RIFF");
  view.setUint32(4, WAV_HEADER_BYTES - 8 + size, true);
  write(8, "WAVEfmt ");
  view.setUint32(16, 16, true); // The length of the format's fields.
  view.setUint16(20, 1, true); // Plain PCM.
  view.setUint16(22, 1, true); // Channels.
  view.setUint32(24, rate, true);
  view.setUint32(28, rate * SAMPLE_BYTES, true);
  view.setUint16(32, SAMPLE_BYTES, true);
  view.setUint16(34, 8 * SAMPLE_BYTES, true);
  write(36, "data");
  view.setUint32(40, size, true);
  return new File([header, ...frames], name, { type: "audio/wav" });
}
