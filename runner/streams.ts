import { SlipwayError } from "../protocol/errors.ts";

/** Gives nothing for a stream that is longer. */
export async function readAtMost(stream: AsyncIterable<Buffer>, mostBytes: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > mostBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function readBounded(stream: AsyncIterable<Buffer>, mostBytes: number): Promise<Buffer> {
  const whole = await readAtMost(stream, mostBytes);
  if (!whole) throw new SlipwayError("too_large", `A message was larger than ${mostBytes} bytes.`, "Send less.");
  return whole;
}
