import http from "node:http";
import net from "node:net";

// When the Worker answers without reading a request's body, such as with 401 or 413, workerd skips a small
// body and otherwise resets the connection, without having announced it.

const SKIPPED_BODY_BYTES = 32 * 1024;

/** workerd drops a connection after 5 idle seconds; a request sent at that moment would be lost. */
const IDLE_MS = 4000;

/** Node destroys a socket when a write fails, and with it the answer that has arrived. Reading reports the reset too. */
class UploadSocket extends net.Socket {
  override _write(chunk: unknown, encoding: BufferEncoding, done: () => void): void {
    super._write(chunk, encoding, () => done());
  }

  override _writev(chunks: { chunk: unknown; encoding: BufferEncoding }[], done: () => void): void {
    super._writev?.(chunks, () => done());
  }
}

/** The front's connections to workerd: kept alive and shared, except that a large body gets one of its own. */
export class EdgeConnections {
  readonly #address: { host: string; port: number };
  readonly #agent = new http.Agent({ keepAlive: true, timeout: IDLE_MS });

  constructor(edge: URL) {
    this.#address = { host: edge.hostname, port: Number(edge.port) };
  }

  /** Opens the counterpart of `original`, with `headers` as alternating names and values. */
  request(original: http.IncomingMessage, headers: string[]): http.ClientRequest {
    const { "content-length": length = 0, "transfer-encoding": chunked, upgrade } = original.headers;
    const isShared = !upgrade && !chunked && Number(length) <= SKIPPED_BODY_BYTES;
    const connection = isShared
      ? { agent: this.#agent }
      : { createConnection: () => new UploadSocket().setNoDelay().connect(this.#address) };
    return http.request({ ...this.#address, ...connection, method: original.method, path: original.url, headers });
  }

  close(): void {
    this.#agent.destroy();
  }
}
