import { once } from "node:events";
import fs from "node:fs";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import WebSocket from "ws";
import { readWranglerConfig } from "../../../cli/host/bindings.ts";
import { QUIET_ON_LOOPBACK } from "../../../cli/host/edge.ts";
import type { JournalEvent } from "../../../protocol/journal.ts";
import { scratchDirectory } from "../../support/scratch.ts";

export type PlainJournal = Disposable & { viewerUrl: string; send(event: JournalEvent<never>): void };

export type PlainObjects = AsyncDisposable & { open(): Promise<PlainJournal> };

/** Runs plain-object.worker.js as the embedded edge is run: the same Miniflare, a direct socket and state on disk. */
export async function startPlainObjects(): Promise<PlainObjects> {
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      ...QUIET_ON_LOOPBACK,
      resourcePersistencePath: scratchDirectory(),
      modules: true,
      script: fs.readFileSync(new URL("plain-object.worker.js", import.meta.url), "utf8"),
      compatibilityDate: readWranglerConfig().compatibility_date,
      durableObjects: { OBJECTS: { className: "PlainObject", useSQLite: true } },
      unsafeDirectSockets: [{ host: "127.0.0.1", port: 0 }],
    }),
  );
  const origin = await miniflare.unsafeGetDirectURL();
  return {
    async open() {
      const url = new URL(crypto.randomUUID(), origin);
      const producer = new WebSocket(`${url}?role=producer`, { perMessageDeflate: false });
      await once(producer, "open");
      return {
        viewerUrl: `${url}?role=viewer`,
        send: (event) => producer.send(JSON.stringify(event)),
        [Symbol.dispose]: () => producer.terminate(),
      };
    },
    [Symbol.asyncDispose]: () => miniflare.dispose(),
  };
}
