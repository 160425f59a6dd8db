import fs from "node:fs";
import path from "node:path";

/** The first of `names` that is a program on PATH. */
export function findOnPath(...names: string[]): string | undefined {
  const directories = (process.env.PATH ?? "").split(path.delimiter).filter(Boolean);
  return names.flatMap((name) => directories.map((directory) => path.resolve(directory, name))).find(isProgram);
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
