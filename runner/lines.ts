import type { Readable } from "node:stream";
import { limits } from "../protocol/limits.ts";

/** Splits on LF alone: `readline` also splits at U+2028, which JSON allows inside a string. */
export function onLines(stream: Readable, onLine: (line: string) => void): void {
  let partial = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) onLine(line);
    if (partial.length > limits.codexLineBytes)
      stream.destroy(new Error(`A line was longer than ${limits.codexLineBytes} bytes.`));
  });
}
