import type { Entry } from "../../protocol/journal.ts";
import type { Handlers } from "../http/handlers.ts";
import { readBlob } from "./blobs.ts";
import { findTask } from "./lookup.ts";
import type { TaskObject } from "./object.ts";
import { listFiles } from "./read-routes.ts";
import { type History, transcriptName, transcriptOf } from "./transcript-document.ts";

const CHUNK_CHARACTERS = 64_000;

export const transcriptHandlers = {
  async "GET /teams/:team/tasks/:task/transcript"(request) {
    const { env, params } = request;
    const object = await findTask(request);
    const task = await object.detail();
    const history: History = {
      entries: entriesOf(object, task.turn.number),
      uncut: async (entry) =>
        entry.whole ? (await readBlob(env, params.team, params.task, entry.whole.blob)).json() : entry,
      files: (changes) => listFiles(request, changes),
    };
    // The name has only letters, digits, hyphens and a dot, so nothing is left that the header would need escaped.
    const name = encodeURIComponent(transcriptName(task));
    const headers = {
      "content-type": "text/markdown; charset=utf-8",
      "content-disposition": `attachment; filename="task-${task.id}.md"; filename*=UTF-8''${name}`,
    };
    return new Response(streamOf(transcriptOf(task, history, Date.now())), { headers });
  },
} satisfies Partial<Handlers>;

async function* entriesOf(object: DurableObjectStub<TaskObject>, lastTurn: number): AsyncGenerator<Entry> {
  for (let after = 0; ; ) {
    const page: Entry[] = JSON.parse(await object.entriesAfter(after, lastTurn));
    const last = page.at(-1);
    if (!last) return;
    yield* page;
    after = last.position;
  }
}

/** Reads on only as fast as the client does. */
function streamOf(pieces: AsyncIterator<string>): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  return new ReadableStream({
    async pull(controller) {
      let chunk = "";
      while (chunk.length < CHUNK_CHARACTERS) {
        const piece = await pieces.next();
        if (piece.done) {
          if (chunk) controller.enqueue(encoder.encode(chunk));
          return controller.close();
        }
        chunk += piece.value;
      }
      controller.enqueue(encoder.encode(chunk));
    },
  });
}
