import { once } from "node:events";
import net from "node:net";
import { listenOnLoopback } from "./ports.ts";

type Flow = { ends: net.Socket[]; isWebSocket: boolean; isLost: boolean };

const SOCKS_WELCOME = Buffer.of(5, 0);
const SOCKS_CONNECTED = Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0);

/** A phone's network: a SOCKS proxy that leads to one install, whichever address is asked for. */
export class MobileLink {
  /** For a browser context's `proxy`. */
  server = "";
  readonly #port: number;
  readonly #flows: Flow[] = [];
  readonly #listener = net.createServer({ noDelay: true }, (phone) => void this.#accept(phone).catch(() => {}));
  #isDown = false;

  private constructor(url: string) {
    this.#port = Number(new URL(url).port);
  }

  static async open(url: string): Promise<MobileLink> {
    const link = new MobileLink(url);
    link.server = `socks5://127.0.0.1:${await listenOnLoopback(link.#listener)}`;
    return link;
  }

  /** From now on all traffic vanishes, and nothing is closed. */
  lose(): void {
    this.#isDown = true;
    for (const flow of this.#flows) flow.isLost = true;
  }

  /** New connections work again. The lost WebSockets stay silent, and a browser drops its idle HTTP connections. */
  restore(): void {
    this.#isDown = false;
    for (const { ends, isWebSocket } of this.#flows) if (!isWebSocket) for (const end of ends) end.destroy();
  }

  [Symbol.dispose](): void {
    this.#listener.close();
    for (const end of this.#flows.flatMap(({ ends }) => ends)) end.destroy();
  }

  async #accept(phone: net.Socket): Promise<void> {
    const edge = net.connect({ host: "127.0.0.1", port: this.#port, noDelay: true });
    const flow = { ends: [phone, edge], isWebSocket: false, isLost: this.#isDown };
    this.#flows.push(flow);
    for (const [from, to] of [flow.ends, flow.ends.toReversed()]) {
      from.on("error", () => {}).on("close", () => flow.isLost || to.end());
    }
    for (const reply of [SOCKS_WELCOME, SOCKS_CONNECTED]) {
      await once(phone, "data");
      phone.write(reply);
    }
    phone.on("data", (bytes) => {
      flow.isWebSocket ||= bytes.includes("Upgrade: websocket");
      if (!flow.isLost) edge.write(bytes);
    });
    edge.on("data", (bytes) => flow.isLost || phone.write(bytes));
  }
}
