import fs from "node:fs";

export function readJsonFile<Value>(file: string): Value | undefined {
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : undefined;
}

/** A crash leaves the old content or the new, never a part. */
export function writeJsonFile(file: string, value: unknown): void {
  fs.writeFileSync(`${file}.new`, JSON.stringify(value), { mode: 0o600, flush: true });
  fs.renameSync(`${file}.new`, file);
}
