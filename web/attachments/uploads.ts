import { useEffect } from "react";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Attachment } from "../../protocol/messages.ts";
import { type Draft, editDraft, type Upload } from "../composer/draft.ts";
import { t } from "../language/text.ts";
import { client, randomKey } from "../sync/client.ts";
import { createStore, type Store } from "../sync/store.ts";
import { forgetFile, keepFile, keptFile } from "./kept-files.ts";

const RETRY_MS = 2000;

/** Outside any component, so that an upload goes on when one switches to another task. */
const underWay = new Map<string, AbortController>();

/** One at a time keeps their order, and one file in a phone's memory. */
let line: Promise<void> = Promise.resolve();

/** A sentence for each file of a draft's last batch that was not attached. */
export const uploadRefusals = createStore<{ draft: Store<Draft>; sentence: string }[]>([]);

function refuse(draft: Store<Draft>, sentence: string): void {
  uploadRefusals.set([...uploadRefusals.get(), { draft, sentence }]);
}

export function dismissRefusals(draft: Store<Draft>): void {
  uploadRefusals.set(uploadRefusals.get().filter((refusal) => refusal.draft !== draft));
}

function refusalOf({ name, size }: File, { attachments, uploads }: Draft): string | undefined {
  if (size > limits.attachmentBytes) {
    return t("{name} is larger than {size} MB.", { name, size: limits.attachmentBytes / 2 ** 20 });
  }
  if (attachments.length + uploads.length < limits.attachments) return undefined;
  return t("{name} does not fit: a message takes {count} files.", { name, count: limits.attachments });
}

/** Goes on trying while the edge is out of reach. */
async function transfer(team: string, file: File, signal: AbortSignal): Promise<Attachment> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  for (;;) {
    try {
      return await client.call("POST /teams/:team/uploads", { team, query: { name: file.name }, bytes, signal });
    } catch (error) {
      if (!(error instanceof SlipwayError) || error.code !== "edge_unreachable") throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** Ends an upload, with its attachment if it has become one. */
export function endUpload(draft: Store<Draft>, id: string, attachment?: Attachment): void {
  const { uploads, attachments } = draft.get();
  editDraft(draft, {
    uploads: uploads.filter((upload) => upload.id !== id),
    attachments: attachment ? [...attachments, attachment] : attachments,
  });
  underWay.get(id)?.abort();
  underWay.delete(id);
  forgetFile(id);
}

function start(team: string, draft: Store<Draft>, { id, name }: Upload, given?: File): void {
  const abort = new AbortController();
  underWay.set(id, abort);
  // It may have been removed, or finished by another tab.
  const isWanted = (): boolean => draft.get().uploads.some((upload) => upload.id === id);
  line = line.then(async () => {
    try {
      const file = given ?? (await keptFile(id));
      if (!file) throw new Error(t("The page was closed before it was uploaded."));
      const attachment = await transfer(team, file, abort.signal);
      endUpload(draft, id, isWanted() ? attachment : undefined);
    } catch (error) {
      if (isWanted()) refuse(draft, `${name}: ${messageOf(error)}`);
      endUpload(draft, id);
    }
  });
}

export function attachFiles(team: string, draft: Store<Draft>, files: File[]): void {
  dismissRefusals(draft);
  for (const file of files) {
    const refusal = refusalOf(file, draft.get());
    if (refusal) {
      refuse(draft, refusal);
      continue;
    }
    const upload = { id: randomKey(), name: file.name };
    keepFile(upload.id, file);
    editDraft(draft, { uploads: [...draft.get().uploads, upload] });
    start(team, draft, upload, file);
  }
}

/** Takes up the uploads that an earlier page left unfinished. */
export function useResumedUploads(team: string, draft: Store<Draft>): void {
  useEffect(() => {
    function resume(): void {
      for (const upload of draft.get().uploads) if (!underWay.has(upload.id)) start(team, draft, upload);
    }
    resume();
    // The tab that began them may have been closed since.
    addEventListener("focus", resume);
    return () => removeEventListener("focus", resume);
  }, [team, draft]);
}
