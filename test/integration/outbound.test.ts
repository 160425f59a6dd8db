import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { expect, onTestFinished, test } from "vitest";
import { QUIET_ON_LOOPBACK } from "../../cli/host/edge.ts";
import { openOutbound } from "../../cli/host/outbound.ts";
import { listen, selfSigned, testLookup } from "../../runner/egress/loopback.fixture.ts";
import type { NetworkOptions } from "../../runner/index.ts";

const FETCHER = `export default {
  async fetch(request) {
    const { url, init } = await request.json();
    const response = await fetch(url, init);
    return Response.json([response.status, await response.text()]);
  },
};`;

/** Gives the `fetch` of a Worker whose way out is the embedded host's. */
async function workerFetch(options: Partial<NetworkOptions>) {
  const outbound = await openOutbound({ allowPrivate: [], environment: {}, lookup: testLookup, ...options });
  const workers = [
    { name: "fetcher", modules: true, script: FETCHER, outboundService: outbound.worker.name },
    outbound.worker,
  ];
  const miniflare = new Miniflare(convertV4MiniflareOptions({ ...QUIET_ON_LOOPBACK, workers }));
  onTestFinished(() => miniflare.dispose().then(outbound.close));
  return async (url: string, init?: RequestInit): Promise<[number, string]> =>
    (await fetch(await miniflare.ready, { method: "POST", body: JSON.stringify({ url, init }) })).json();
}

async function mock(answer: http.RequestListener = (_, response) => response.end("reached")) {
  const requests: http.IncomingMessage[] = [];
  const port = await listen(http.createServer(answer).on("request", (request) => requests.push(request)));
  return { port, host: `127.0.0.1:${port}`, requests };
}

test("a private address is reached only if the operator lists it: named, resolved or redirected to", async () => {
  const unlisted = await mock();
  const listed = await mock((request, response) => {
    if (request.url === "/away") response.writeHead(302, { location: `http://${unlisted.host}/` });
    response.end("listed");
  });
  const get = await workerFetch({ allowPrivate: [listed.host] });

  expect(await get(`http://${listed.host}/`)).toEqual([200, "listed"]);
  expect(listed.requests[0].headers).not.toHaveProperty("proxy-authorization");
  for (const url of [
    `http://${unlisted.host}/`,
    `http://origin.test:${unlisted.port}/`,
    `http://${listed.host}/away`,
  ]) {
    expect(await get(url)).toEqual([403, expect.stringContaining(`:${unlisted.port} is a private address`)]);
  }
  expect(unlisted.requests).toEqual([]);
});

test("a closed port stays closed where the operator has opened all of loopback", async () => {
  const [open, closed] = [await mock(), await mock()];
  const get = await workerFetch({ allowPrivate: ["127.0.0.1"], closedPorts: [closed.port] });
  expect(await get(`http://${open.host}/`)).toEqual([200, "reached"]);
  expect((await get(`http://${closed.host}/`))[0]).toBe(403);
  expect(closed.requests).toEqual([]);
});

test("https goes through the operator's proxy, and needs a certificate that the operator trusts", async () => {
  const certificate = selfSigned();
  const origin = https.createServer(certificate, async (request, response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(`${request.url} got ${await text(request)}`)),
  );
  const port = await listen(origin);
  const tunnels: string[] = [];
  const proxy = http.createServer().on("connect", async (request, client) => {
    tunnels.push(request.url);
    const remote = net.connect(port, "127.0.0.1").on("error", () => client.destroy());
    await once(remote, "connect");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(remote).pipe(client);
  });
  const HTTPS_PROXY = `http://127.0.0.1:${await listen(proxy)}`;
  const [url, allowPrivate] = [`https://origin.test:${port}/path?query`, ["origin.test"]];

  const wary = await workerFetch({ allowPrivate, environment: { HTTPS_PROXY } });
  expect(await wary(url)).toEqual([502, expect.stringContaining("TLS handshake failed")]);
  const post = await workerFetch({ allowPrivate, environment: { HTTPS_PROXY, NODE_EXTRA_CA_CERTS: certificate.file } });
  expect(await post(url, { method: "POST", body: "日本語" })).toEqual([200, "/path?query got 日本語"]);
  expect(tunnels).toEqual([`origin.test:${port}`, `origin.test:${port}`]);
});
