import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import path from "node:path";
import { z } from "zod";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import type { Directory, FileContent } from "../../protocol/files.ts";
import { limits } from "../../protocol/limits.ts";
import type { AppServer } from "../codex/app-server.ts";
import { alreadyThere, noSuchFile, refusal } from "./failures.ts";

const Metadata = z.object({ isDirectory: z.boolean(), isFile: z.boolean(), sizeBytes: z.number().nullish() });
const Listing = z.object({
  entries: z.array(z.object({ fileName: z.string().max(1000), isDirectory: z.boolean(), isFile: z.boolean() })),
});
const Content = z.object({ dataBase64: z.string().max(2 * limits.textFileBytes) });

const IS_MISSING = /\(os error (2|20)\)/;
const byName = new Intl.Collator("en", { numeric: true }).compare;

// Files through Codex's own calls. Every path here is absolute.

/** Nothing if there is no such file. */
export function metadataOf(appServer: AppServer, file: string): Promise<z.infer<typeof Metadata> | undefined> {
  return appServer.call("fs/getMetadata", { path: file }).then(Metadata.parse, (error) => {
    if (IS_MISSING.test(messageOf(error))) return undefined;
    throw error;
  });
}

export async function listDirectory(appServer: AppServer, directory: string): Promise<Directory> {
  const { entries } = Listing.parse(
    await appServer.call("fs/readDirectory", { path: directory }).catch(failed(directory)),
  );
  const sorted = entries.sort(
    (a, b) => Number(b.isDirectory) - Number(a.isDirectory) || byName(a.fileName, b.fileName),
  );
  return {
    entries: sorted.slice(0, limits.directoryEntries).map(({ fileName: name, isDirectory, isFile }) => ({
      name,
      kind: isDirectory ? "directory" : isFile ? "file" : "other",
    })),
    omitted: Math.max(0, sorted.length - limits.directoryEntries),
  };
}

export async function readFile(appServer: AppServer, file: string): Promise<FileContent> {
  const metadata = await metadataOf(appServer, file).catch(failed(file));
  if (!metadata) throw noSuchFile(file);
  if (!metadata.isFile) throw refusal(file, metadata.isDirectory ? "It is a directory" : "It is not a regular file");
  if ((metadata.sizeBytes ?? 0) > limits.textFileBytes) return { kind: "huge", bytes: metadata.sizeBytes ?? 0 };
  const { dataBase64 } = Content.parse(await appServer.call("fs/readFile", { path: file }).catch(failed(file)));
  const content = Buffer.from(dataBase64, "base64");
  if (content.includes(0) || !isUtf8(content)) return { kind: "binary", bytes: content.length };
  return { kind: "text", bytes: content.length, version: hash("sha256", content), text: content.toString() };
}

export async function createDirectory(appServer: AppServer, directory: string): Promise<void> {
  await appServer.call("fs/createDirectory", { path: directory, recursive: true }).catch(failed(directory));
}

export async function copyFile(appServer: AppServer, sourcePath: string, destinationPath: string): Promise<void> {
  if (!(await metadataOf(appServer, sourcePath).catch(failed(sourcePath)))) throw noSuchFile(sourcePath);
  if (await metadataOf(appServer, destinationPath).catch(failed(destinationPath))) throw alreadyThere(destinationPath);
  if (destinationPath.startsWith(`${sourcePath}/`)) throw refusal(sourcePath, "It cannot be copied into itself");
  await createDirectory(appServer, path.dirname(destinationPath));
  await appServer.call("fs/copy", { sourcePath, destinationPath, recursive: true }).catch(failed(sourcePath));
}

export async function deleteFile(appServer: AppServer, file: string): Promise<void> {
  await appServer.call("fs/remove", { path: file, recursive: true, force: false }).catch(failed(file));
}

/** Codex passes on the system's own words. */
function failed(file: string): (error: unknown) => never {
  return (error) => {
    if (error instanceof SlipwayError && error.code === "codex_ended") throw error;
    if (messageOf(error).includes("(os error 2)")) throw noSuchFile(file);
    throw refusal(file, messageOf(error).replace(/^Codex refused a request: | \(os error \d+\)/g, ""));
  };
}
