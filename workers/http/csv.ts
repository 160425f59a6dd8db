import { stringify } from "csv-stringify/browser/esm/sync";
import { streamOf } from "./downloads.ts";

/** For a spreadsheet: it reads the text as UTF-8, and takes no cell for a formula. */
export function csvOf(columns: string[], pages: AsyncIterable<unknown[][]>): ReadableStream<Uint8Array> {
  const options = { escape_formulas: true, quoted_string: true, record_delimiter: "\r\n" };
  async function* lines(): AsyncGenerator<string> {
    yield stringify([columns], { ...options, bom: true });
    for await (const rows of pages) yield stringify(rows, options);
  }
  return streamOf(lines());
}
