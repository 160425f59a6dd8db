import { execFile, execFileSync } from "node:child_process";
import type { LookupAddress } from "node:dns";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { onTestFinished } from "vitest";
import type { Door } from "./door.ts";

/** Under /var/tmp, because Codex refuses a home under /tmp. */
export function scratchDirectory(files: Record<string, string | Uint8Array> = {}): string {
  const directory = fs.mkdtempSync("/var/tmp/slipway-unit-");
  onTestFinished(() => fs.rmSync(directory, { recursive: true, force: true, maxRetries: 3 }));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
    fs.writeFileSync(path.join(directory, name), content);
  }
  return directory;
}

/** Listens on loopback until the test ends, and gives the port. */
export async function listen(server: net.Server): Promise<number> {
  const sockets: net.Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  if (typeof address !== "object" || !address) throw new Error("The server has no port.");
  return address.port;
}

export function listenAt(door: Door): Promise<number> {
  onTestFinished(() => door.close());
  return listen(net.createServer({ pauseOnConnect: true }, (socket) => door.accept(socket)));
}

/** A port that a server of this test has just given up. */
export async function vacatedPort(): Promise<number> {
  const server = net.createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

/** A resolver that knows one name, origin.test, and asks no DNS server. */
export async function testLookup(host: string): Promise<LookupAddress[]> {
  if (host === "origin.test") return [{ address: "127.0.0.1", family: 4 }];
  throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${host}`), { code: "ENOTFOUND" });
}

/** A self-signed certificate for origin.test and 127.0.0.1, together with its key. */
export function selfSignedPem(): string {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=origin.test -days 1";
  const rest = "-addext subjectAltName=DNS:origin.test,IP:127.0.0.1 -keyout - -out -";
  return execFileSync("openssl", `${request} ${rest}`.split(" "), { encoding: "utf8", stdio: "pipe" });
}

/** The same, for one test. `file` holds it. */
export function selfSigned(): { key: string; cert: string; file: string } {
  const pem = selfSignedPem();
  return { key: pem, cert: pem, file: path.join(scratchDirectory({ "ca.pem": pem }), "ca.pem") };
}

export type Ran = { failed: boolean; stdout: string; stderr: string };

/** Runs a program with nothing of this process's environment but PATH. */
export function runProgram(
  program: string,
  args: string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<Ran> {
  const env = { PATH: process.env.PATH, HOME: scratchDirectory(), ...options.env };
  return new Promise((resolve) => {
    const child = execFile(program, args, { cwd: options.cwd, env }, (error, stdout, stderr) =>
      resolve({ failed: error !== null, stdout, stderr }),
    );
    child.stdin?.end();
    onTestFinished(() => void child.kill("SIGKILL"));
  });
}
