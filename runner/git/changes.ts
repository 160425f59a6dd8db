import { type ChangedFile, type Changes, PREVIEW_FILES } from "../../protocol/changes.ts";
import { limits } from "../../protocol/limits.ts";
import type { RawChanges } from "./checkpoints.ts";

const STATUSES: Record<string, ChangedFile["status"]> = { A: "added", D: "deleted", R: "renamed" };

/** Reads `git diff-tree -z --raw --numstat`, and finds each file's part of the patch, which lists them in the same order. */
function listChangedFiles({ prefix, list, patch }: RawChanges, start: number): ChangedFile[] {
  const fields = list.split("\0").reverse();
  const next = (): string => fields.pop() ?? "";
  const heads: { letter: string; oldPath: string | null; path: string }[] = [];
  while (fields.at(-1)?.startsWith(":")) {
    const letter = next().split(" ").at(-1)?.[0] ?? "M";
    heads.push({ letter, oldPath: letter === "R" ? prefix + next() : null, path: prefix + next() });
  }

  let end = 0;
  const skipSection = (): void => {
    // A line of a file's content always has a prefix, so this can only be a header.
    end = patch.indexOf("\ndiff --git ", end) + 1 || patch.length;
  };
  return heads.map(({ letter, oldPath, path }) => {
    const [additions, deletions] = next().split("\t");
    if (oldPath !== null) fields.length -= 2;
    const offset = end;
    skipSection();
    // A file that became a symbolic link, or the reverse, is a deletion and an addition.
    if (letter === "T") skipSection();
    const counts = { binary: additions === "-", additions: Number(additions) || 0, deletions: Number(deletions) || 0 };
    return {
      path,
      oldPath,
      status: STATUSES[letter] ?? "modified",
      ...counts,
      offset: start + offset,
      length: end - offset,
    };
  });
}

/** Stores the file list and the patch, so that they can be read with no runner. Null when nothing changed. */
export async function storeChanges(
  raw: RawChanges[],
  upload: (bytes: Uint8Array<ArrayBuffer>) => Promise<string>,
): Promise<Changes | null> {
  const sizes = raw.map(({ patch }) => patch.length);
  const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);
  const files = raw.flatMap((changes, index) => listChangedFiles(changes, sum(sizes.slice(0, index))));
  if (files.length === 0) return null;
  const [list, patch] = await Promise.all([
    upload(Buffer.from(JSON.stringify(files))),
    sum(sizes) <= limits.blobBytes ? upload(Buffer.concat(raw.map((changes) => changes.patch))) : null,
  ]);
  const total = (count: "additions" | "deletions"): number => sum(files.map((file) => file[count]));
  return {
    files: files.length,
    additions: total("additions"),
    deletions: total("deletions"),
    preview: files.slice(0, PREVIEW_FILES),
    list,
    patch,
    ...(raw.length > 1 && { parts: raw.map((each) => ({ repository: each.name, bytes: each.patch.length })) }),
  };
}
