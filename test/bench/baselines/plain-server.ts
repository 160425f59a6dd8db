import http from "node:http";
import { listenOnLoopback } from "../../support/ports.ts";

/** A Node server on loopback that has its one JSON answer ready: the floor under an API call. */
export async function startPlainServer(answer: unknown): Promise<Disposable & { url: string }> {
  const body = JSON.stringify(answer);
  const server = http.createServer((_, response) => response.setHeader("content-type", "application/json").end(body));
  const port = await listenOnLoopback(server);
  return { url: `http://127.0.0.1:${port}`, [Symbol.dispose]: () => server.close().closeAllConnections() };
}
