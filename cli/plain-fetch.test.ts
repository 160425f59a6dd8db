import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { Client } from "../protocol/client.ts";
import { plainFetch } from "./plain-fetch.ts";

const JSON_TYPE = { "content-type": "application/json" };
const task = { team: "a", task: "b" };

async function clientOf(answer: http.RequestListener): Promise<Client> {
  const server = http.createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const address = server.address();
  const url = `http://127.0.0.1:${typeof address === "object" && address?.port}`;
  return new Client({ url, token: "secret", fetch: plainFetch });
}

test("a request arrives with its token, its key and its whole body", async () => {
  const client = await clientOf(async (request, response) => {
    const { method, headers } = request;
    response.writeHead(200, JSON_TYPE).end(JSON.stringify({ method, headers, body: await text(request) }));
  });
  expect(await client.call("POST /teams", { body: { name: "日本" }, idempotencyKey: "once" })).toMatchObject({
    method: "POST",
    headers: { authorization: "Bearer secret", "idempotency-key": "once", "content-length": "17" },
    body: '{"name":"日本"}',
  });
});

test("compressed answers are unpacked, as JSON and as a download", async () => {
  const client = await clientOf(({ url }, response) => {
    const type = url?.endsWith("/diff") ? { "content-type": "text/plain" } : JSON_TYPE;
    response.writeHead(200, { ...type, "content-encoding": "gzip" }).end(gzipSync('{"id":"b"}'));
  });
  expect(await client.call("GET /teams/:team/tasks/:task", task)).toEqual({ id: "b" });
  expect(await (await client.call("GET /teams/:team/tasks/:task/diff", task)).text()).toBe('{"id":"b"}');
});

test("a download that is cut short fails", async () => {
  const client = await clientOf((_, response) => response.write("half", () => response.destroy()));
  const reading = client.call("GET /teams/:team/tasks/:task/diff", task).then((answer) => answer.text());
  await expect(reading).rejects.toThrow();
});

test("a redirect is not followed, and counts as no answer", async () => {
  const client = await clientOf((_, response) => response.writeHead(307, { location: "/elsewhere" }).end());
  await expect(client.call("GET /account", {})).rejects.toThrow("did not answer (HTTP 307)");
});

test("an abort ends the wait with its own reason", async () => {
  const waiting = new AbortController();
  const client = await clientOf(() => waiting.abort(new Error("Enough.")));
  await expect(client.call("GET /account", { signal: waiting.signal })).rejects.toThrow("Enough.");
});
