import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { limits } from "../../protocol/limits.ts";
import { listen, runProgram, scratchDirectory, selfSigned, vacatedPort } from "./loopback.fixture.ts";
import { Network, type NetworkOptions } from "./network.ts";
import { startProxy } from "./proxy.fixture.ts";

const echo: http.RequestListener = async (request, response) => {
  response.end(JSON.stringify({ url: request.url, headers: request.headers, body: await text(request) }));
};

const connect = (authority: string): string => `CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}\r\n\r\n`;

test("curl posts over plain HTTP, without its hop-by-hop headers", async () => {
  const [proxy, port] = [await startProxy(), await listen(http.createServer(echo))];
  const headers = ["-U", "me:secret", "-H", "Connection: x-hop", "-H", "X-Hop: 1", "-H", "X-Kept: 1"];
  const { stdout } = await proxy.curl(...headers, "-d", "hello", `http://origin.test:${port}/a%2Fb?c='d'`);
  const seen = JSON.parse(stdout);
  expect(seen).toMatchObject({
    url: "/a%2Fb?c='d'",
    body: "hello",
    headers: { host: `origin.test:${port}`, "x-kept": "1" },
  });
  expect(Object.keys(seen.headers).filter((name) => /proxy|hop/.test(name))).toEqual([]);
});

test("git clones over HTTPS, trusting the runner's bundle, which holds no private key", async () => {
  const remote = scratchDirectory({ "file.txt": "content" });
  const script = "git init -q && git add . && git -c user.name=T -c user.email=t@example.test commit -qm one";
  await runProgram("sh", ["-c", `${script} && git update-server-info`], { cwd: remote });
  const certificate = selfSigned();
  const server = https.createServer(certificate, (request, response) => {
    const file = path.join(remote, new URL(request.url ?? "", "https://origin.test").pathname);
    fs.readFile(file, (error, content) => response.writeHead(error ? 404 : 200).end(content));
  });
  const [proxy, port] = [await startProxy({ mode: "public" }), await listen(server)];
  const bundle = new Network({ allowPrivate: [], environment: { SSL_CERT_FILE: certificate.file } }).caBundle();
  const cwd = scratchDirectory({ "bundle.pem": bundle });

  const env = { https_proxy: `http://127.0.0.1:${proxy.port}`, GIT_SSL_CAINFO: path.join(cwd, "bundle.pem") };
  const clone = await runProgram("git", ["clone", "-q", `https://origin.test:${port}/.git`, "copy"], { cwd, env });

  expect(clone.stderr).toBe("");
  expect(fs.readFileSync(path.join(cwd, "copy/file.txt"), "utf8")).toBe("content");
  expect(bundle).not.toContain("PRIVATE KEY");
});

describe("refusals", () => {
  test("a host that is not listed is refused with the cure, and never resolved", async () => {
    const proxy = await startProxy();
    const { stdout } = await proxy.curl("-i", "http://other.test/");
    expect(stdout).toMatch(/^HTTP\/1.1 403/);
    expect(await text(proxy.send(connect("other.test:8443")))).toMatch(/^HTTP\/1.1 403.*allow NAME other.test:8443/s);
    const message = expect.stringContaining("`slipway env allow NAME other.test`");
    expect(proxy.onBlocked).toHaveBeenCalledWith({ host: "other.test", port: 80, reason: "unlisted" }, message);
    expect(stdout).toContain(proxy.onBlocked.mock.calls[0]?.[1]);
    expect(proxy.lookup).not.toHaveBeenCalled();
  });

  test.each([{ mode: "public", hosts: [] }, { hosts: ["origin.test", "127.0.0.1"] }])(
    "under %j, a private address needs the operator",
    async (policy) => {
      const reached = vi.fn();
      const [proxy, port] = [await startProxy(policy, { allowPrivate: [] }), await listen(net.createServer(reached))];
      for (const authority of [`origin.test:${port}`, `127.0.0.1:${port}`]) {
        expect((await proxy.curl(`http://${authority}/`)).stdout).toContain(`--allow-private ${authority}`);
        expect(await text(proxy.send(connect(authority)))).toMatch(/^HTTP\/1.1 403/);
      }
      expect(reached).not.toHaveBeenCalled();
    },
  );

  test("the operator's list opens a host only to an environment that lists it too", async () => {
    const url = `http://origin.test:${await listen(http.createServer(echo))}/`;
    expect((await (await startProxy({ mode: "public" })).curl("-f", url)).failed).toBe(false);
    for (const mode of ["public", "hosts"])
      expect((await (await startProxy({ mode, hosts: [] })).curl(url)).stdout).toContain("not among the hosts");
  });

  test.each([
    "GET http://origin.test/ HTTP/1.1\r\nHost: other.test\r\n\r\n",
    "GET http://origin.test/ HTTP/1.1\r\nHost: origin.test\r\nHost: other.test\r\n\r\n",
    "CONNECT origin.test:443 HTTP/1.1\r\nHost: other.test:443\r\n\r\n",
    "GET http://other.test@origin.test/ HTTP/1.1\r\n\r\n",
    "GET / HTTP/1.1\r\nHost: origin.test\r\n\r\n",
    connect("origin.test"),
    connect("origin.test:99999"),
    "\u0016\u0003\u0001 not HTTP",
  ])("%j is a bad request", async (bytes) => {
    const proxy = await startProxy();
    expect(await text(proxy.send(bytes).end())).toMatch(/^HTTP\/1.1 400/);
    expect(proxy.lookup).not.toHaveBeenCalled();
  });

  test("a host that cannot be reached is a 502 that says why", async () => {
    const proxy = await startProxy({ mode: "public" });
    expect((await proxy.curl("http://unknown.test/")).stdout).toContain("unknown.test:80: DNS does not know the name");
    expect(await text(proxy.send(connect(`origin.test:${await vacatedPort()}`)))).toMatch(/502.*was refused/s);
    expect(proxy.onBlocked).not.toHaveBeenCalled();
  });

  test.each([
    "garbage\r\n\r\n",
    "HTTP/1.1 099 Odd\r\n\r\n",
    "HTTP/1.1 101 Up\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n",
  ])("a server that answers %j is a 502", async (answer) => {
    const port = await listen(net.createServer((socket) => socket.once("data", () => socket.write(answer))));
    expect((await (await startProxy()).curl("-i", `http://origin.test:${port}/`)).stdout).toMatch(/^HTTP\/1.1 502/);
  });
});

describe("connections", () => {
  test("a tunnel carries early bytes and a half-close", async () => {
    const server = net.createServer({ allowHalfOpen: true }, (socket) => {
      let received = "";
      socket.on("data", (chunk) => (received += chunk)).on("end", () => socket.end(`got ${received}`));
    });
    const [proxy, port] = [await startProxy(), await listen(server)];
    expect(await text(proxy.send(`${connect(`origin.test:${port}`)}early`).end())).toMatch(
      /^HTTP\/1.1 200.*got early$/s,
    );
  });

  test("a body keeps its framing when Connection names Content-Length", async () => {
    const [proxy, port] = [await startProxy(), await listen(http.createServer(echo))];
    const request = `GET http://origin.test:${port}/ HTTP/1.1\r\nConnection: content-length\r\nContent-Length: 4\r\n\r\nbody`;
    expect(await text(proxy.send(request).end())).toContain('"body":"body"');
  });

  test.each([connect("AUTHORITY"), "GET http://AUTHORITY/ HTTP/1.1\r\n\r\nGET http://AUTHORITY/ HTTP/1.1\r\n\r\n"])(
    "after %j, a stalled reader slows the server, and a reset frees it",
    async (request) => {
      const senders: net.Socket[] = [];
      const server = net.createServer((socket) => {
        senders.push(socket.resume());
        socket.write("HTTP/1.1 200 OK\r\n\r\n");
        socket.write(Buffer.alloc(64 * 2 ** 20));
      });
      const [proxy, port] = [await startProxy(), await listen(server)];
      const client = proxy.send(request.replaceAll("AUTHORITY", `origin.test:${port}`));
      await once(client, "readable");
      // Only time can show that nothing more is read.
      await sleep(300);
      expect(senders.map((socket) => socket.writableLength > 0)).not.toContain(false);
      client.resetAndDestroy();
      await expect.poll(() => senders.every((socket) => socket.destroyed)).toBe(true);
    },
  );

  test("a client reuses its own connection to a server, and no other client's", async () => {
    const server = http.createServer((request, response) => response.end(`${request.socket.remotePort} `));
    const [proxy, url] = [await startProxy(), `http://origin.test:${await listen(server)}/`];
    const [first, second] = (await proxy.curl(url, url)).stdout.split(" ");
    expect(second).toBe(first);
    expect((await proxy.curl(url)).stdout.trim()).not.toBe(first);
  });

  test("close ends both sides of a tunnel", async () => {
    const server = net.createServer();
    const [proxy, port] = [await startProxy(), await listen(server)];
    const client = proxy.send(connect(`origin.test:${port}`));
    const [[remote]] = await Promise.all([once(server, "connection"), once(client, "data")]);
    proxy.door.close();
    await expect(Promise.all([text(remote), text(client)])).resolves.toEqual(["", ""]);
  });

  test("connections past the limit are refused until one closes", async () => {
    const proxy = await startProxy();
    const held: net.Socket[] = [];
    while (held.length < limits.proxyConnections) {
      const socket = proxy.send("");
      held.push(socket);
      await once(socket, "connect");
    }
    expect(await text(proxy.send(connect("other.test:443")))).toMatch(/^HTTP\/1.1 503.*512 connections/s);
    for (const socket of held) socket.destroy();
    await expect.poll(() => text(proxy.send(connect("other.test:443")))).toMatch(/^HTTP\/1.1 403/);
  });
});

describe("behind an upstream proxy", () => {
  async function startUpstream(password: string, options: Partial<NetworkOptions> = {}) {
    const asked: unknown[] = [];
    const knows = (request: http.IncomingMessage): boolean => {
      asked.push(request.url);
      return request.headers["proxy-authorization"] === `Basic ${btoa("runner:p@ss")}`;
    };
    const server = http.createServer((request, response) =>
      response.writeHead(knows(request) ? 200 : 407).end("from upstream"),
    );
    server.on("connect", (request, socket) =>
      socket.end(`HTTP/1.1 ${knows(request) ? 200 : 407} -\r\n\r\nfrom upstream`),
    );
    const address = `http://runner:${password}@127.0.0.1:${await listen(server)}`;
    const environment = { http_proxy: address, HTTPS_PROXY: address, ...options.environment };
    return { asked, ...(await startProxy({ mode: "public" }, { ...options, environment })) };
  }

  test("a name that does not resolve here is left to it, with the runner's credentials", async () => {
    const proxy = await startUpstream("p%40ss");
    expect((await proxy.curl("http://far.test/path")).stdout).toBe("from upstream");
    expect(await text(proxy.send(connect("far.test:443")))).toMatch(/^HTTP\/1.1 200.*from upstream$/s);
    expect(proxy.asked).toEqual(["http://far.test/path", "far.test:443"]);
  });

  test("the address rule still holds for a name that resolves here", async () => {
    const proxy = await startUpstream("p%40ss", { allowPrivate: [] });
    expect((await proxy.curl("http://origin.test/")).stdout).toContain("--allow-private");
    expect(await text(proxy.send(connect("origin.test:443")))).toContain("--allow-private");
    expect(proxy.asked).toEqual([]);
  });

  test("wrong credentials are named as the runner's fault", async () => {
    const proxy = await startUpstream("wrong");
    expect((await proxy.curl("http://far.test/")).stdout).toContain("did not accept the runner's credentials");
    expect(await text(proxy.send(connect("far.test:443")))).toMatch(/502.*did not accept the runner's credentials/s);
  });

  test("a host in NO_PROXY is reached directly, without the credentials", async () => {
    const proxy = await startUpstream("p%40ss", { environment: { no_proxy: "origin.test" } });
    const { stdout } = await proxy.curl(`http://origin.test:${await listen(http.createServer(echo))}/`);
    expect(JSON.parse(stdout).headers).not.toHaveProperty("proxy-authorization");
    expect(proxy.asked).toEqual([]);
  });
});
