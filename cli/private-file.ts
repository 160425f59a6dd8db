import fs from "node:fs";
import path from "node:path";

/** Replaces a JSON file that only its owner may read. A crash leaves the old one or the new one, never a part. */
export function writePrivateJson(file: string, value: unknown): void {
  const next = `${file}.${process.pid}`;
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(next, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600, flush: true });
  fs.renameSync(next, file);
}

/** Nothing if the file is missing, unreadable or not JSON. */
export function readJson(file: string): unknown {
  try {
    return JSON.parse(fs.readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}
