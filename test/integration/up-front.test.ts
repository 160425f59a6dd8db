import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, beforeEach, expect, test } from "vitest";
import WebSocket, { WebSocketServer } from "ws";
import { openFront } from "../../cli/host/front.ts";
import { listenOnLoopback } from "../support/ports.ts";

// The edge here is a recorder, so that the tests see exactly what the front lets through.
let seen: http.IncomingMessage[] = [];
const edge = http.createServer(async (request, response) => {
  seen.push(request);
  response.setHeader("set-cookie", ["a=1", "b=2"]).end(await text(request));
});
const sockets = new WebSocketServer({ noServer: true });
edge.on("upgrade", (request, socket, head) => {
  seen.push(request);
  if (request.url === "/refuse") return void socket.write("HTTP/1.1 401 Unauthorized\r\nContent-Length: 2\r\n\r\nno");
  sockets.handleUpgrade(request, socket, head, (peer) => peer.on("message", (data) => peer.send(`echo ${data}`)));
});
const front = await openFront("127.0.0.1", 0);
front.forwardTo(new URL(`http://127.0.0.1:${await listenOnLoopback(edge)}`));
const url = `http://127.0.0.1:${front.port}`;

beforeEach(() => {
  seen = [];
});
afterAll(() => {
  front.close();
  edge.close().closeAllConnections();
});

const FORGED = {
  "MF-Original-URL": "http://elsewhere.test/",
  "cf-connecting-ip": "192.0.2.1",
  "X-Forwarded-Host": "elsewhere.test",
  "x-partykit-props": "{}",
};
const forgedIn = (request?: http.IncomingMessage): string[] =>
  Object.entries(FORGED).flatMap(([name, value]) =>
    String(request?.headers[name.toLowerCase()]).includes(value) ? name : [],
  );

/** Sends bytes as they are, where fetch would tidy them. */
function rawExchange(request: string): Promise<string> {
  const socket = net.connect(front.port, "127.0.0.1");
  socket.write(request);
  return text(socket);
}

test("a request keeps its Host, body and cookies, and loses the headers that the edge would believe", async () => {
  const headers = { ...FORGED, host: "slipway.test:8443", authorization: "Bearer t" };
  const [response] = await once(http.request(url, { method: "POST", headers }).end("payload"), "response");

  expect(await text(response)).toBe("payload");
  expect(response.headers["set-cookie"]).toEqual(["a=1", "b=2"]);
  expect(seen[0]?.headers).toMatchObject({ host: "slipway.test:8443", authorization: "Bearer t" });
  expect(forgedIn(seen[0])).toEqual([]);
});

test("the edge is told the client's address, which a proxy on this machine may name", async () => {
  for (const forwarded of ["", "192.0.2.1, 198.51.100.7", "nonsense"])
    await fetch(url, { headers: { "x-forwarded-for": forwarded } });
  expect(seen.map(({ headers }) => headers["cf-connecting-ip"])).toEqual(["127.0.0.1", "198.51.100.7", "127.0.0.1"]);
});

test("requests share one connection to the edge", async () => {
  await (await fetch(url)).text();
  await (await fetch(url)).text();
  expect(seen[1]?.socket).toBe(seen[0]?.socket);
});

test("a WebSocket is filtered likewise, and carries messages both ways", async () => {
  const socket = new WebSocket(url, { headers: FORGED });
  await once(socket, "open");
  socket.send("hello");
  expect(String((await once(socket, "message"))[0])).toBe("echo hello");
  expect(seen).toHaveLength(1);
  expect(forgedIn(seen[0])).toEqual([]);

  const closedAtEdge = Promise.all([...sockets.clients].map((peer) => once(peer, "close")));
  socket.terminate();
  await closedAtEdge;
});

test("a refused upgrade is answered and closed, so that nothing can follow it unfiltered", async () => {
  const upgrade = "GET /refuse HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n";
  const answer = await rawExchange(`${upgrade}GET /cdn-cgi/local HTTP/1.1\r\nHost: a\r\n\r\n`);
  expect(answer).toMatch(/^HTTP\/1.1 401.*\r\n\r\nno$/s);
  expect(seen.map((request) => request.url)).toEqual(["/refuse"]);
});

test.for(["/cdn-cgi/local", "//cdn-cgi/local", "/a/../CDN-CGI/local", "/%63dn-cgi/local", "http://a/cdn-cgi/local"])(
  "%s never reaches the edge",
  async (path) => {
    for (const connection of ["close", "Upgrade\r\nUpgrade: websocket"]) {
      const answer = await rawExchange(`GET ${path} HTTP/1.1\r\nHost: a\r\nConnection: ${connection}\r\n\r\n`);
      expect(answer).toMatch(/^HTTP\/1.1 404/);
    }
    expect(seen).toEqual([]);
  },
);

test("before the edge is there, a request is told to try again", async () => {
  const early = await openFront("127.0.0.1", 0);
  const response = await fetch(`http://127.0.0.1:${early.port}/api/v1/account`);
  expect(await response.json()).toMatchObject({ error: { code: "edge_unreachable" } });
  early.close();
});
