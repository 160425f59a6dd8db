import { type ChildProcess, spawn } from "node:child_process";
import net from "node:net";

const UNUSED_MS = 60_000;

/** Servers that are told "localhost" take either address. */
const DIAL = `
  const dial = (id, port, [host, ...others]) => {
    if (!host) return process.send(id);
    const socket = require("node:net").connect(port, host).pause();
    socket.on("connect", () => process.send(id, socket)).on("error", () => dial(id, port, others));
  };
  process.on("message", ([id, port]) => dial(id, port, ["127.0.0.1", "::1"])).on("disconnect", () => process.exit());
`;

/** Makes connections inside a network namespace, through a helper that joins that one alone and hands each over. */
export class Dialler {
  readonly #helper: ChildProcess;
  readonly #waiting = new Map<unknown, (socket?: net.Socket) => void>();
  readonly #unused = setTimeout(() => this.close(), UNUSED_MS).unref();
  #lastId = 0;

  constructor(namespace: string) {
    this.#helper = spawn("nsenter", [`--net=${namespace}`, process.execPath, "-e", DIAL], {
      stdio: ["ignore", "ignore", "inherit", "ipc"],
      env: { PATH: process.env.PATH },
    });
    this.#helper.on("message", (id, socket) => {
      this.#waiting.get(id)?.(socket instanceof net.Socket ? socket.on("error", () => socket.destroy()) : undefined);
      this.#waiting.delete(id);
    });
    this.#helper.on("error", () => this.close()).on("exit", () => this.close());
  }

  get isOpen(): boolean {
    return this.#helper.connected;
  }

  dial(port: number): Promise<net.Socket | undefined> {
    this.#unused.refresh();
    return new Promise((resolve) => {
      this.#waiting.set(++this.#lastId, resolve);
      this.#helper.send([this.#lastId, port]);
    });
  }

  close(): void {
    clearTimeout(this.#unused);
    if (this.#helper.connected) this.#helper.disconnect();
    for (const resolve of this.#waiting.values()) resolve();
    this.#waiting.clear();
  }
}
