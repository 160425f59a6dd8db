import type { Miniflare, V4WorkerOptions } from "miniflare";
import { randomHex } from "../../protocol/ids.ts";
import type { Batch } from "./migrations.ts";

const WALL = `export default {
  async fetch(request, env) {
    if (request.headers.get("authorization") !== env.SECRET)
      return new Response("The embedded edge refuses this request.", { status: 403 });
    const { binding, statements } = await request.json();
    return env[binding].batch(statements.map((statement) => env[binding].prepare(statement))).then(
      (outcomes) => Response.json(outcomes.at(-1).results),
      (error) => new Response(error.message, { status: 500 }),
    );
  },
};`;

export type Wall = {
  worker: V4WorkerOptions & { name: string };
  batchOn(miniflare: Miniflare, binding: string): Batch;
};

/**
 * The Worker for Miniflare's main port. It refuses everything but this process's migrations, for which Miniflare's own
 * way to a database would add half a second to each start.
 */
export function createWall(d1Databases: Record<string, string>): Wall {
  const SECRET = randomHex(64);
  return {
    worker: { name: "wall", modules: true, script: WALL, d1Databases, bindings: { SECRET } },
    batchOn: (miniflare, binding) => async (statements) => {
      const request = {
        method: "POST",
        headers: { authorization: SECRET },
        body: JSON.stringify({ binding, statements }),
      };
      const response = await miniflare.dispatchFetch("http://wall/", request);
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
  };
}
