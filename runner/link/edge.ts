import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import type { Bytes } from "../../protocol/channel.ts";
import { Client } from "../../protocol/client.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Assignment } from "../../protocol/fleet.ts";
import type { ImageAccess } from "../../protocol/image-generation.ts";
import type { Funding } from "../../protocol/link.ts";
import type { Authorisation, Outfit } from "../../protocol/outfit.ts";
import type { Enrolment } from "../../protocol/runners.ts";
import { openSocket, type Socket, type SocketOptions } from "../../protocol/socket.ts";
import type { NewToolCall, ToolOutcome } from "../../protocol/tool-calls.ts";
import type { PartSource } from "../layers/parts.ts";

const PART_MS = 120_000;
const ANSWER_MS = 5000;
const RETRY_MS = 1000;
const TRIES = 30;

type Listeners = Pick<SocketOptions, "onMessage" | "onBytes" | "onStatus">;

const leased = ({ kind, id, epoch, build: { team } }: Assignment) => ({ team, kind, id, task: id, query: { epoch } });

export const partName = ({ kind, epoch }: Assignment, digest: string): string =>
  kind === "task" ? `${epoch}-${digest}` : digest;

/** The edge has answered, and would answer the same again. */
export const isFinal = (error: unknown): boolean =>
  error instanceof SlipwayError && error.code !== "edge_unreachable" && error.code !== "internal";

/** For a call that has no link to say whether the edge is there: it is tried for a while. */
async function persistently<Result>(
  call: (signal: AbortSignal) => Promise<Result>,
  wanted?: AbortSignal,
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await call(AbortSignal.any([AbortSignal.timeout(PART_MS), ...(wanted ? [wanted] : [])]));
    } catch (error) {
      if (isFinal(error) || tries === TRIES) throw error;
      await sleep(RETRY_MS, undefined, { signal: wanted });
    }
  }
}

/** A runner's calls to the edge. It always dials out, and needs no port of its own. */
export class Edge {
  /** The runner's id. */
  readonly runner: string;
  readonly restoredAt: number | undefined;
  /** The edge has refused the runner's token. */
  onShutOut: () => void = () => {};
  readonly #client: Client;
  readonly #headers: Record<string, string>;

  constructor(url: string, { id, token, restoredAt }: Enrolment) {
    this.restoredAt = restoredAt;
    this.runner = id;
    this.#client = new Client({ url, token });
    this.#headers = { authorization: `Bearer ${token}` };
  }

  dialPool(listeners: Listeners): Socket {
    return this.#dial(this.#client.url("GET /runner/socket", {}), listeners);
  }

  dialWork(assignment: Assignment, listeners: Listeners): Socket {
    return this.#dial(this.#client.url("GET /runner/teams/:team/work/:kind/:id/socket", leased(assignment)), listeners);
  }

  async putBlob(assignment: Assignment, blob: string, bytes: Bytes, signal: AbortSignal): Promise<void> {
    await this.#client.call("PUT /runner/teams/:team/tasks/:task/blobs/:blob", {
      ...leased(assignment),
      blob,
      bytes,
      signal,
    });
  }

  async getBlob(assignment: Assignment, blob: string, signal: AbortSignal): Promise<Uint8Array> {
    const input = { ...leased(assignment), blob, signal };
    return (await this.#client.call("GET /runner/teams/:team/tasks/:task/blobs/:blob", input)).bytes();
  }

  renew(assignment: Assignment, rejected: string, signal: AbortSignal): Promise<Funding> {
    const input = { ...leased(assignment), body: { rejected }, signal };
    return this.#client.call("POST /runner/teams/:team/tasks/:task/renewals", input);
  }

  imageAccess(assignment: Assignment, signal: AbortSignal): Promise<ImageAccess> {
    return this.#client.call("GET /runner/teams/:team/tasks/:task/image-access", { ...leased(assignment), signal });
  }

  /** Gives the part's name. */
  async putPart(assignment: Assignment, digest: string, bytes: Bytes, signal: AbortSignal): Promise<string> {
    const input = { ...leased(assignment), part: digest, bytes, signal };
    await this.#client.call("PUT /runner/teams/:team/work/:kind/:id/parts/:part", input);
    return partName(assignment, digest);
  }

  async getPart(assignment: Assignment, part: string, signal: AbortSignal): Promise<Uint8Array> {
    const input = { ...leased(assignment), part, signal };
    return (await this.#client.call("GET /runner/teams/:team/tasks/:task/parts/:part", input)).bytes();
  }

  snapshotParts(team: string): PartSource {
    const get = (part: string, wanted: AbortSignal): Promise<Uint8Array> =>
      persistently(
        async (signal) =>
          (await this.#client.call("GET /runner/teams/:team/parts/:part", { team, part, signal })).bytes(),
        wanted,
      );
    return { get };
  }

  bundle(team: string, bundle: string): Promise<Uint8Array> {
    return persistently(async (signal) =>
      (await this.#client.call("GET /runner/teams/:team/bundles/:bundle", { team, bundle, signal })).bytes(),
    );
  }

  outfit(team: string, environment: string): Promise<Outfit> {
    const signal = AbortSignal.timeout(ANSWER_MS);
    return this.#client.call("GET /runner/teams/:team/outfits/:home", { team, home: environment, signal });
  }

  async renewServerToken(team: string, { extension, grant }: Authorisation, rejected: string): Promise<string | null> {
    const body = { extension, grant, rejected };
    return (await this.#client.call("POST /runner/teams/:team/server-renewals", { team, body })).token;
  }

  async callTool(assignment: Assignment, body: NewToolCall, signal: AbortSignal): Promise<ToolOutcome | null> {
    const input = { ...leased(assignment), body, signal };
    return (await this.#client.call("POST /runner/teams/:team/tasks/:task/tool-calls", input)).outcome;
  }

  async endToolCall(assignment: Assignment, call: string, body: ToolOutcome, signal: AbortSignal): Promise<void> {
    const input = { ...leased(assignment), call, body, signal };
    await this.#client.call("PUT /runner/teams/:team/tasks/:task/tool-calls/:call", input);
  }

  /** In doubt it has not, which costs only an upload. */
  hasSnapshotParts(team: string, parts: string[]): Promise<boolean> {
    return this.#client.call("POST /runner/teams/:team/part-checks", { team, body: { parts } }).then(
      ({ areStored }) => areStored,
      () => false,
    );
  }

  #dial(url: string, listeners: Listeners): Socket {
    const headers = this.#headers;
    const onError = ({ message }: Error): void => {
      if (message === "Unexpected server response: 401") this.onShutOut();
    };
    class Authorised extends WebSocket {
      constructor(address: string) {
        super(address, { headers, perMessageDeflate: false });
        // This also hears the error of closing a socket that is still connecting, after its other listeners are gone.
        this.on("error", onError);
      }
    }
    return openSocket({ url, WebSocket: Authorised, ...listeners });
  }
}
