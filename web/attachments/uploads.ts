import { useState } from "react";
import { problemOf } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Draft } from "../composer/draft.ts";
import { client, randomKey } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { createStore, type Store, useStore } from "../sync/store.ts";

type Upload = { id: string; file: File; draft: Store<Draft>; abort: AbortController };

/** Outside any component, so that an upload goes on when one switches to another task. */
const underWay = createStore<Upload[]>([]);

export type Uploads = {
  pending: Upload[];
  /** A sentence for each file of the last batch that was not attached. */
  refusals: string[];
  add(files: File[]): void;
  cancel(upload: Upload): void;
  dismiss(): void;
};

function cancel(upload: Upload): void {
  upload.abort.abort();
  underWay.set(underWay.get().filter((other) => other !== upload));
}

function refusalOf({ name, size }: File, draft: Store<Draft>): string | undefined {
  if (size > limits.attachmentBytes) return `${name} is larger than ${limits.attachmentBytes / 2 ** 20} MB.`;
  const taken = draft.get().attachments.length + underWay.get().filter((upload) => upload.draft === draft).length;
  return taken < limits.attachments ? undefined : `${name} does not fit: a message takes ${limits.attachments} files.`;
}

async function send(team: string, { file, draft, abort: { signal } }: Upload): Promise<void> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const attachment = await client.call("POST /teams/:team/uploads", {
    team,
    query: { name: file.name },
    bytes,
    signal,
  });
  draft.set({ ...draft.get(), attachments: [...draft.get().attachments, attachment] });
}

export function useUploads(draft: Store<Draft>): Uploads {
  const team = useTeam();
  const [refusals, setRefusals] = useState<string[]>([]);
  const refuse = (sentence: string): void => setRefusals((earlier) => [...new Set([...earlier, sentence])]);

  async function add(files: File[]): Promise<void> {
    setRefusals([]);
    const admitted: Upload[] = [];
    for (const file of files) {
      const refusal = refusalOf(file, draft);
      if (refusal) {
        refuse(refusal);
        continue;
      }
      const upload = { id: randomKey(), file, draft, abort: new AbortController() };
      admitted.push(upload);
      underWay.set([...underWay.get(), upload]);
    }
    // One at a time keeps their order, and one file in a phone's memory.
    for (const upload of admitted) {
      await send(team, upload).catch((error: unknown) => {
        if (!upload.abort.signal.aborted) refuse(`${upload.file.name}: ${problemOf(error).message}`);
      });
      cancel(upload);
    }
  }

  const pending = useStore(underWay).filter((upload) => upload.draft === draft);
  return { pending, refusals, add, cancel, dismiss: () => setRefusals([]) };
}
