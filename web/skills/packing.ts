import { archiveTooLarge, type Files, packZip } from "../../protocol/archives.ts";
import { limits } from "../../protocol/limits.ts";

const bytesOf = async (file: File): Promise<Uint8Array<ArrayBuffer>> => new Uint8Array(await file.arrayBuffer());

/** A ZIP archive of what was chosen: such an archive, a folder's files, or one SKILL.md under any name. */
export async function archiveOf(chosen: File[]): Promise<Uint8Array<ArrayBuffer>> {
  const wanted = chosen.filter(({ webkitRelativePath }) => !webkitRelativePath.includes("/.git/"));
  const [first] = wanted;
  if (first && !first.webkitRelativePath && !/\.md$/i.test(first.name)) {
    if (first.size > limits.archiveBytes) throw archiveTooLarge();
    return bytesOf(first);
  }
  const bytes = wanted.reduce((sum, { size }) => sum + size, 0);
  if (wanted.length > limits.archiveFiles || bytes > limits.unpackedBytes) throw archiveTooLarge();
  const files: Files = new Map();
  for (const file of wanted) files.set(file.webkitRelativePath || "SKILL.md", await bytesOf(file));
  return packZip(files);
}
