import fs from "node:fs";
import path from "node:path";
import { archiveTooLarge, type Files, packZip } from "../../protocol/archives.ts";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { wrongUsage } from "../flags.ts";
import { progress, shownPath } from "../terminal.ts";

export const isWithin = (folder: string, file: string): boolean =>
  file === folder || file.startsWith(path.join(folder, path.sep));

/** Where a path leads. Nothing if that does not exist, or if its links go round in a circle. */
export function realPath(file: string): string | undefined {
  try {
    return fs.realpathSync(file);
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes(Object(error).code)) return undefined;
    throw error;
  }
}

/** Gathers local files for an archive, and stops as soon as the edge would refuse it. */
export class Packing {
  readonly files: Files = new Map();
  readonly #admits: (real: string) => boolean;
  #bytes = 0;

  /** Links are followed, but none out of a folder that is added: somebody else may have written that. `admits` can bar more. */
  constructor(admits: (real: string) => boolean = () => true) {
    this.#admits = admits;
  }

  /** Adds a file, or a folder with all that is in it, as `name`. */
  add(local: string, name: string, above: string[] = []): void {
    try {
      const real = realPath(local);
      if (!real || above.includes(real) || !isWithin(above[0] ?? real, real) || !this.#admits(real)) {
        progress(`Did not follow the link ${shownPath(local)}`);
        return;
      }
      const stats = fs.statSync(real);
      if (stats.isFile()) this.#addFile(real, name, stats.size);
      if (!stats.isDirectory()) return;
      for (const entry of fs.readdirSync(real).filter((each) => each !== ".git"))
        this.add(path.join(local, entry), `${name}/${entry}`, [...above, real]);
    } catch (error) {
      if (error instanceof SlipwayError) throw error;
      throw wrongUsage(`${shownPath(local)} cannot be read (${messageOf(error)}).`, "Nothing was sent.");
    }
  }

  #addFile(real: string, name: string, size: number): void {
    this.#bytes += size;
    if (this.#bytes > limits.unpackedBytes || this.files.size >= limits.archiveFiles) throw archiveTooLarge();
    this.files.set(name, fs.readFileSync(real));
  }
}

/** A ZIP archive as it is, or one of a folder. */
export function archiveOf(local: string): Uint8Array<ArrayBuffer> {
  const stats = fs.statSync(local);
  if (!stats.isDirectory()) {
    if (stats.size > limits.archiveBytes) throw archiveTooLarge();
    return fs.readFileSync(local);
  }
  const packing = new Packing();
  // A skill without a name of its own has its folder's.
  packing.add(local, path.basename(path.resolve(local)));
  return packZip(packing.files);
}
