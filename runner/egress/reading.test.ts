import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { text } from "node:stream/consumers";
import tls from "node:tls";
import zlib from "node:zlib";
import { describe, expect, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { NO_PROVISIONS } from "../../protocol/vault.ts";
import { listen, selfSigned } from "./loopback.fixture.ts";
import { startProxy } from "./proxy.fixture.ts";

const [VALUE, PLACEHOLDER] = ["real/value+$&1", "slipway_placeholder_0"];
const withSecret = (value = VALUE) => ({
  ...NO_PROVISIONS,
  networkSecrets: [{ name: "TOKEN", placeholder: PLACEHOLDER, value, hosts: ["origin.test"] }],
});

/** An HTTPS server that the proxy trusts, and that has a network secret. */
async function behindProxy(answer: http.RequestListener = () => {}) {
  const certificate = selfSigned();
  const server = https.createServer(certificate, answer);
  const [port, proxy] = [
    await listen(server),
    await startProxy({}, { environment: { SSL_CERT_FILE: certificate.file } }),
  ];
  proxy.supply.update(withSecret());
  const tunnel = async (): Promise<tls.TLSSocket> => {
    const socket = proxy.send(`CONNECT origin.test:${port} HTTP/1.1\r\n\r\n`);
    await once(socket, "data");
    return tls.connect({ socket, servername: "origin.test", ca: proxy.authority }).on("error", () => {});
  };
  return { ...proxy, server, tunnel, url: `https://origin.test:${port}` };
}

describe("a network secret", () => {
  test("goes into any header and into Basic authentication, but not into the path or the body", async () => {
    const seen = [];
    const { curl, url, traffic } = await behindProxy(async (request, response) => {
      seen.push(request.url, request.headers["x-key"], request.headers.authorization, await text(request));
      response.end();
    });
    await curl("-H", `X-Key: a ${PLACEHOLDER}`, "-u", `me:${PLACEHOLDER}`, "-d", PLACEHOLDER, `${url}/${PLACEHOLDER}`);
    expect(seen).toEqual([`/${PLACEHOLDER}`, `a ${VALUE}`, `Basic ${btoa(`me:${VALUE}`)}`, PLACEHOLDER]);
    await expect.poll(traffic).toMatchObject([{ host: "origin.test", requests: 1, secrets: ["TOKEN"] }]);
  });

  test("is never sent without TLS", async () => {
    const seen = [];
    const port = await listen(
      http.createServer((request, response) => response.end(String(seen.push(request.headers["x-key"])))),
    );
    const { curl } = await behindProxy();
    await curl("-H", `X-Key: ${PLACEHOLDER}`, `http://origin.test:${port}/`);
    await curl("--proxytunnel", "-H", `X-Key: ${PLACEHOLDER}`, `http://origin.test:${port}/`);
    expect(seen).toEqual([PLACEHOLDER, PLACEHOLDER]);
  });

  test.each<[string, http.RequestListener]>([
    ["in a header", (_, response) => response.writeHead(302, { location: `/?key=${encodeURIComponent(VALUE)}` }).end()],
    ["in JSON", (_, response) => response.end(JSON.stringify(VALUE).replace("/", "\\/"))],
    [
      "compressed",
      (_, response) => response.writeHead(200, { "content-encoding": "br" }).end(zlib.brotliCompressSync(VALUE)),
    ],
    [
      "across two chunks",
      (_, response) => response.write(VALUE.slice(0, 5), () => setTimeout(() => response.end(VALUE.slice(5)), 20)),
    ],
    ["as a range", ({ headers }, response) => response.end(headers.range ? VALUE.slice(0, 5) : VALUE)],
    ["inside base64", (_, response) => response.end(btoa(`x${VALUE}y`))],
  ])("is masked when it comes back %s", async (_how, answer) => {
    const { curl, url } = await behindProxy(answer);
    const { stdout } = await curl("--include", "--compressed", "--range", "0-4", url);
    expect(stdout).toContain(PLACEHOLDER);
    expect(stdout).not.toContain("real");
  });

  test("is rotated and revoked on a connection that is already open", async () => {
    const seen = [];
    const { tunnel, supply } = await behindProxy((request, response) =>
      response.end(String(seen.push(request.headers["x-key"]))),
    );
    const socket = await tunnel();
    for (const provisions of [withSecret(), withSecret("rotated"), NO_PROVISIONS]) {
      supply.update(provisions);
      const count = seen.length;
      socket.write(`GET / HTTP/1.1\r\nX-Key: ${PLACEHOLDER}\r\n\r\n`);
      await expect.poll(() => seen.length).toBe(count + 1);
    }
    expect(seen).toEqual([VALUE, "rotated", PLACEHOLDER]);
  });

  test("opens a WebSocket, is masked in its messages, and closes it when revoked", async () => {
    const { server, tunnel, supply, url } = await behindProxy();
    new WebSocketServer({ server }).on("connection", (socket, { headers }) => {
      socket.on("message", (data) => socket.send(`${data} ${headers["x-key"] === VALUE} ${VALUE}`));
    });
    const connection = await tunnel();
    const socket = new WebSocket(url, ["chat"], {
      headers: { "x-key": PLACEHOLDER },
      createConnection: () => connection,
    });
    await once(socket, "open");
    socket.send("hello");
    expect(`${socket.protocol} ${await once(socket, "message").then(([data]) => data)}`).toBe(
      `chat hello true ${PLACEHOLDER}`,
    );
    supply.update(NO_PROVISIONS);
    await once(socket, "close");
  });
});

describe("a tunnel that the proxy reads", () => {
  test("refuses a Host header that names another site", async () => {
    const { curl, url } = await behindProxy((_, response) => response.end("reached"));
    expect((await curl("-H", "Host: elsewhere.test", url)).stdout).toContain("Host header differs");
  });

  test("does not vouch for a server that the runner does not trust", async () => {
    const [port, { curl }] = [await listen(https.createServer(selfSigned())), await startProxy()];
    expect((await curl(`https://origin.test:${port}/`)).stdout).toContain("TLS handshake failed");
  });

  test("carries a large download whole", async () => {
    const { curl, url } = await behindProxy((_, response) => response.end(Buffer.alloc(40 * 2 ** 20, "rea")));
    expect((await curl("-o", "/dev/null", "-w", "%{size_download}", url)).stdout).toBe(String(40 * 2 ** 20));
  });

  test("passes on a protocol whose server speaks first, and ends it when its host is no longer allowed", async () => {
    const port = await listen(net.createServer((socket) => socket.write("SSH-2.0-test\r\n")));
    const { send, supply } = await startProxy({ hosts: [] });
    supply.update({ ...NO_PROVISIONS, grantedHosts: ["origin.test"] });
    let heard = "";
    const socket = send(`CONNECT origin.test:${port} HTTP/1.1\r\n\r\n`).on("data", (data) => (heard += data));
    await expect.poll(() => heard).toContain("SSH-2.0-test");
    supply.update(NO_PROVISIONS);
    await once(socket, "end");
  });
});

test("a registry may be downloaded from, and nothing else", async () => {
  const asked = [];
  const upstream = await listen(
    http.createServer((request, response) => response.end(String(asked.push(request.method)))),
  );
  const { curl, onBlocked } = await startProxy(
    { mode: "registries", hosts: [] },
    { environment: { HTTP_PROXY: `127.0.0.1:${upstream}` } },
  );
  for (const args of [[], ["--head"], ["-X", "PUT"], ["-X", "GET", "-d", "stolen"]])
    await curl(...args, "http://registry.npmjs.org/a");
  expect(asked).toEqual(["GET", "HEAD"]);
  expect(onBlocked.mock.calls.map(([{ reason }]) => reason)).toEqual(["method", "method"]);
});

test("a file name outside ASCII and a long header pass", async () => {
  const disposition = 'attachment; filename="日本.txt"';
  const reply = `HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Disposition: ${disposition}\r\nX-Long: ${"a".repeat(30_000)}\r\n\r\nx`;
  const port = await listen(net.createServer((socket) => socket.once("data", () => socket.end(reply))));
  const { stdout } = await (await startProxy()).curl("-i", `http://origin.test:${port}/`);
  expect(stdout).toMatch(/^HTTP\/1.1 200 .*日本.*\nx$/s);
});

test("a client tries again when the server has dropped a kept-alive connection", async () => {
  let count = 0;
  const { curl, url } = await behindProxy((request, response) =>
    ++count === 2 ? request.socket.destroy() : response.end("ok"),
  );
  expect((await curl(url, url)).stdout).toBe("okok");
});

test.each(["gzip", "br", "zstd", "aws-chunked"])(
  "an empty reply that is labelled %s passes a secret's mask",
  async (label) => {
    const { curl, url } = await behindProxy((_, response) =>
      response.writeHead(302, { "content-encoding": label }).end(),
    );
    expect(await curl("-w", "%{http_code} %{exitcode}", url)).toMatchObject({ stdout: "302 0" });
  },
);
