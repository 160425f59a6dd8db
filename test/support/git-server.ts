import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { pipeline } from "node:stream";
import { buffer, json } from "node:stream/consumers";
import zlib from "node:zlib";
import type { Remote } from "./git.ts";

const ROUTE = /^(.+)\/(info\/refs\?service=)?git-(upload-pack|receive-pack)$/;

/** Serves remotes over Git's smart HTTP protocol, for runners that may not read local paths. */
export class GitServer {
  /** The `USER:TOKEN` without which it serves nothing, if any. */
  credentials: string | undefined;
  /** Git LFS objects, by their SHA-256. */
  readonly objects = new Map<string, Uint8Array>();
  readonly #remotes = new Map<string, Remote>();
  readonly #server = http.createServer((request, response) => this.answer(request, response));

  async listen(host: string): Promise<void> {
    await once(this.#server.listen(0, host), "listening");
  }

  /** `HOST:PORT` */
  get host(): string {
    const address = this.#server.address();
    if (typeof address !== "object" || !address) throw new Error("The server has no port.");
    return `${address.address}:${address.port}`;
  }

  /** The flags that let a runner reach this server. */
  get flags(): string[] {
    return ["--allow-private", this.host];
  }

  /** Gives the address at which `remote` is served from now on. */
  serve(remote: Remote, name = remote.url.split(path.sep).slice(-2).join("/")): string {
    const route = `/${name}`;
    this.#remotes.set(route, remote);
    return `http://${this.host}${route}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  protected admits({ headers }: http.IncomingMessage): boolean {
    return !this.credentials || headers.authorization === `Basic ${btoa(this.credentials)}`;
  }

  protected answer(request: http.IncomingMessage, response: http.ServerResponse): void {
    if (!this.admits(request)) response.writeHead(401, { "www-authenticate": "Basic" }).end();
    else if (request.url?.includes("/info/lfs/")) void this.#answerLfs(request, response);
    else this.#answerGit(request, response);
  }

  async #answerLfs(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    if (request.method === "GET") return void response.end(this.objects.get(request.url.slice(-64)));
    if (request.method === "PUT") {
      this.objects.set(request.url.slice(-64), await buffer(request));
      return void response.end();
    }
    const { operation, objects: asked } = await json(request);
    const href = `http://${this.host}${request.url.replace(/batch$/, "")}`;
    const objects = asked.map(({ oid }) =>
      this.objects.has(oid) || operation === "upload"
        ? { oid, actions: { [operation]: { href: href + oid } } }
        : { oid, error: { code: 404 } },
    );
    response.end(JSON.stringify({ objects }));
  }

  #answerGit(request: http.IncomingMessage, response: http.ServerResponse): void {
    const [, route = "", isGreeting, service = ""] = request.url?.match(ROUTE) ?? [];
    const remote = this.#remotes.get(route);
    if (!remote) {
      response.writeHead(404).end();
      return;
    }
    const env = { PATH: process.env.PATH, GIT_PROTOCOL: String(request.headers["git-protocol"] ?? "") };
    const args = [service, "--stateless-rpc", ...(isGreeting ? ["--advertise-refs"] : []), remote.url];
    const git = spawn("git", args, { env, stdio: ["pipe", "pipe", "ignore"] });
    response.setHeader("content-type", `application/x-git-${service}-${isGreeting ? "advertisement" : "result"}`);
    if (isGreeting) response.write(`00${(19 + service.length).toString(16)}# service=git-${service}\n0000`);
    const isCompressed = request.headers["content-encoding"] === "gzip";
    pipeline(isCompressed ? request.pipe(zlib.createGunzip()) : request, git.stdin, () => {});
    pipeline(git.stdout, response, () => git.kill());
  }
}

export async function startGitServer(host = "127.0.0.1"): Promise<GitServer> {
  const server = new GitServer();
  await server.listen(host);
  return server;
}
