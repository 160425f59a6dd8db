import os from "node:os";
import path from "node:path";
import WebSocket from "ws";
import { Client } from "../../protocol/client.ts";
import type { Assignment, Enrolment } from "../../protocol/fleet.ts";
import { openSocket, type Socket, type SocketOptions } from "../../protocol/socket.ts";
import { readJsonFile, writeJsonFile } from "../json-file.ts";
import type { RunnerOptions } from "../options.ts";

type Listeners = Pick<SocketOptions, "onMessage" | "onBytes" | "onStatus">;

/** A runner's calls to the edge. It always dials out, and needs no port of its own. */
export class Edge {
  readonly team: string;
  readonly #client: Client;
  readonly #headers: Record<string, string>;

  constructor(url: string, { team, token }: Enrolment) {
    this.team = team;
    this.#client = new Client({ url, token });
    this.#headers = { authorization: `Bearer ${token}` };
  }

  static async enrol({ url, enrolmentToken: token, dataDirectory }: RunnerOptions): Promise<Edge> {
    const file = path.join(dataDirectory, "identity.json");
    let enrolment = readJsonFile<Enrolment>(file);
    if (!enrolment) {
      enrolment = await new Client({ url }).call("POST /runners", { body: { token, name: os.hostname() } });
      writeJsonFile(file, enrolment);
    }
    return new Edge(url, enrolment);
  }

  dialPool(listeners: Listeners): Socket {
    return this.#dial(this.#client.url("GET /runner/socket", {}), listeners);
  }

  dialWork({ kind, id, epoch }: Assignment, listeners: Listeners): Socket {
    return this.#dial(this.#client.url("GET /runner/work/:kind/:id/socket", { kind, id, query: { epoch } }), listeners);
  }

  async putBlob(
    { id, epoch }: Assignment,
    blob: string,
    bytes: Uint8Array<ArrayBuffer>,
    signal: AbortSignal,
  ): Promise<void> {
    await this.#client.call("PUT /runner/tasks/:task/blobs/:blob", { task: id, blob, query: { epoch }, bytes, signal });
  }

  async getBlob({ id, epoch }: Assignment, blob: string, signal: AbortSignal): Promise<Uint8Array> {
    return (
      await this.#client.call("GET /runner/tasks/:task/blobs/:blob", { task: id, blob, query: { epoch }, signal })
    ).bytes();
  }

  #dial(url: string, listeners: Listeners): Socket {
    const headers = this.#headers;
    class Authorised extends WebSocket {
      constructor(address: string) {
        super(address, { headers, perMessageDeflate: false });
        // Closing a socket that is still connecting raises an error after its listeners are gone.
        this.on("error", () => {});
      }
    }
    return openSocket({ url, WebSocket: Authorised, ...listeners });
  }
}
