import fs from "node:fs";
import path from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { messageOf, SlipwayError } from "../protocol/errors.ts";
import { limits } from "../protocol/limits.ts";
import type { Connection } from "./connection.ts";
import { repeatable } from "./flags.ts";

export type LocalFile = { name: string; bytes: Uint8Array<ArrayBuffer> };

export type AttachmentFlags = { image?: LocalFile[]; attach?: LocalFile[] };

/** `use` is what cannot be done with one that is refused, such as "attached". */
export function readLocalFile(file: string, mostBytes: number, use: string): LocalFile {
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > mostBytes) throw new Error(`it is over ${mostBytes / 2 ** 20} MB`);
    return { name: path.basename(file), bytes: fs.readFileSync(file) };
  } catch (error) {
    throw new InvalidArgumentError(`It cannot be ${use} (${messageOf(error)}).`);
  }
}

const localFile = (file: string): LocalFile => readLocalFile(file, limits.attachmentBytes, "attached");

/** Codex takes a list with commas, so a name that has one has to exist. */
function images(text: string, earlier: LocalFile[] = []): LocalFile[] {
  return [...earlier, ...(fs.existsSync(text) ? [text] : text.split(",")).map(localFile)];
}

export function withAttachmentFlags(command: Command): Command {
  return command
    .option("-i, --image <file>", "attach an image for the model to see (repeatable)", images)
    .option(
      "--attach <file>",
      "attach any file; a model that takes audio hears a recording (repeatable)",
      repeatable(localFile),
    );
}

/** Uploads the files that the flags name, and gives their ids for a message. */
export async function upload(edge: Connection, { image = [], attach = [] }: AttachmentFlags): Promise<string[]> {
  const files = [...image, ...attach];
  if (files.length > limits.attachments) {
    const message = `A message takes ${limits.attachments} attachments, not ${files.length}.`;
    throw new SlipwayError("invalid_request", message, "Send the rest with another, or pack them into an archive.");
  }
  const ids: string[] = [];
  for (const file of files) {
    const { name, bytes } = file;
    const stored = await edge.call("POST /teams/:team/uploads", { team: edge.team, query: { name }, bytes });
    if (image.includes(file) && !stored.image) {
      const message = `${name} is not a PNG, JPEG, GIF or WebP image.`;
      throw new SlipwayError("invalid_request", message, "Give it with --attach instead.");
    }
    ids.push(stored.id);
  }
  return ids;
}
