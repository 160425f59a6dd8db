import { database, settled } from "../sync/database.ts";

/** A file that could not be kept lasts as long as the page, and its loss is reported after it. */
const withFiles = database("uploads", "files");

/** Keeps a file on the device until it is uploaded, so that a reload does not lose it. */
export function keepFile(id: string, file: File): void {
  void withFiles((files) => settled(files.put(file, id)));
}

export async function keptFile(id: string): Promise<File | undefined> {
  const file = await withFiles((files) => settled(files.get(id)));
  return file instanceof File ? file : undefined;
}

export function forgetFile(id: string): void {
  void withFiles((files) => settled(files.delete(id)));
}
