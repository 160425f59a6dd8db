import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Parcel, pack, unpack } from "../../protocol/channel-link.ts";
import { type Problem, SlipwayError } from "../../protocol/errors.ts";
import type { Assignment } from "../../protocol/fleet.ts";
import type { ImageAccess } from "../../protocol/image-generation.ts";
import { limits } from "../../protocol/limits.ts";
import type { Funding, LinkFrame, LinkMessage, Orders, Report } from "../../protocol/link.ts";
import type { Socket } from "../../protocol/socket.ts";
import type { NewToolCall, ToolOutcome } from "../../protocol/tool-calls.ts";
import type { PartStore } from "../layers/parts.ts";
import { type Edge, isFinal, partName } from "./edge.ts";
import { Pacer } from "./pacer.ts";
import { Spool } from "./spool.ts";

/** A runner that drains lets running work end by itself, until the time for that is up. */
export type Drain = "soon" | "now" | undefined;

/** A task or build that this runner has the lease of. */
export type Held = {
  /** Resolves when the lease is over and nothing of it runs or is mounted. */
  closed: Promise<void>;
  /** Since when it has had nothing to do, if it could give its place to another. */
  idleSince: number | undefined;
  /** Its turn, while that waits for a person. */
  waitingTurn: { waitingSince: number | undefined; interrupt(problem: Problem): void } | undefined;
  /** It has no process, but cannot be saved. */
  isStuck: boolean;
  offerBack(): void;
  drain(drain: Drain): void;
  /** Ends it without the edge's word, because a newer lease has come. */
  drop(): void;
  /** Ends what runs, and resolves when the edge has stored the account of it. */
  shutDown(): Promise<void>;
};

const RETRY_MS = 1000;
const FAILURES = 10;

/** One lease's connection to its object. Every report arrives once and in order, whatever happens to the socket. */
export class Link {
  /** Gives whether the edge took the lease back because the runner offered it. */
  readonly released: Promise<boolean>;
  /** Where its snapshot or its saves go. It waits out an edge that is away. */
  readonly parts: PartStore = {
    put: (digest, bytes, wanted) =>
      this.#persist((signal) => this.#edge.putPart(this.#assignment, digest, bytes, signal), wanted),
    get: (part, wanted) => this.#persist((signal) => this.#edge.getPart(this.#assignment, part, signal), wanted),
  };
  onParcel: (parcel: Parcel) => void = () => {};
  onDisconnect: () => void = () => {};
  readonly #edge: Edge;
  readonly #assignment: Assignment;
  readonly #spool: Spool;
  readonly #socket: Socket;
  readonly #pacer = new Pacer((reports) => this.#send(this.#spool.add(reports)));
  readonly #release = new AbortController();
  readonly #uploads = new Map<string, Promise<string>>();
  readonly #whenDrained: (() => void)[] = [];
  /** On each connection the edge first says how far it has stored. */
  #isResumed = false;
  #isOffering = false;
  #isLeaving = false;
  #isHandedBack = false;
  /** Aborts when the socket is lost, since transfers that began beside it may be hanging too. */
  #connection = new AbortController();

  constructor(edge: Edge, assignment: Assignment, spoolFile: string, onOrders: (orders: Orders) => void) {
    this.#edge = edge;
    this.#assignment = assignment;
    this.#spool = new Spool(spoolFile);
    this.released = new Promise((resolve) => this.signal.addEventListener("abort", () => resolve(this.#isHandedBack)));
    this.#socket = edge.dialWork(assignment, {
      onStatus: (connected) => {
        if (!connected && this.#isResumed) {
          this.#connection.abort();
          this.#connection = new AbortController();
          this.onDisconnect();
        }
        this.#isResumed = false;
      },
      onBytes: (bytes) => this.onParcel(unpack(bytes)),
      onMessage: (data) => {
        const message: LinkMessage = JSON.parse(data);
        if (message.type === "released") this.release(message.isHandedBack);
        else if (message.type === "stored") this.#stored(message.through);
        else onOrders(message.orders);
      },
    });
  }

  /** Aborts when the lease is over. */
  get signal(): AbortSignal {
    return this.#release.signal;
  }

  get hasHistory(): boolean {
    return this.#spool.hasHistory;
  }

  /** Whether more is waiting for the edge than a runner keeps. */
  get isFull(): boolean {
    return this.#spool.bytes > limits.spoolBytes;
  }

  report(report: Report): void {
    if (!this.#release.signal.aborted) this.#pacer.add(report);
  }

  /** Unlike a report, a parcel is lost with the socket. */
  pass(parcel: Parcel): void {
    this.#socket.send(pack(parcel));
  }

  /** Stores bytes with the task, and gives their id. It waits out an edge that is away. */
  upload(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
    const blob = hash("sha256", bytes);
    const upload = this.#uploads.get(blob) ?? this.#put(blob, bytes);
    this.#uploads.set(blob, upload);
    return upload;
  }

  /** The name that `parts.put` will give. */
  nameOfPart(digest: string): string {
    return partName(this.#assignment, digest);
  }

  download(blob: string): Promise<Uint8Array> {
    return this.#persist((signal) => this.#edge.getBlob(this.#assignment, blob, signal));
  }

  renew(rejected: string, wanted: AbortSignal): Promise<Funding> {
    return this.#persist((signal) => this.#edge.renew(this.#assignment, rejected, signal), wanted);
  }

  imageAccess(wanted: AbortSignal): Promise<ImageAccess> {
    return this.#persist((signal) => this.#edge.imageAccess(this.#assignment, signal), wanted);
  }

  /** Nothing if the runner is to run the tool's command. The edge makes no call twice under one key. */
  callTool(call: NewToolCall, wanted: AbortSignal): Promise<ToolOutcome | null> {
    return this.#persist((signal) => this.#edge.callTool(this.#assignment, call, signal), wanted);
  }

  endToolCall(key: string, outcome: ToolOutcome, wanted: AbortSignal): Promise<void> {
    return this.#persist((signal) => this.#edge.endToolCall(this.#assignment, key, outcome, signal), wanted);
  }

  /** Offers the lease back once everything is stored, or takes the offer back. */
  offerBack(isOffering: boolean): void {
    this.#isOffering = isOffering;
    this.#pacer.flush();
    this.#settle();
  }

  setLeaving(isLeaving: boolean): void {
    if (isLeaving === this.#isLeaving) return;
    this.#isLeaving = isLeaving;
    this.#tellLeaving();
  }

  drained(): Promise<void> {
    this.#pacer.flush();
    return new Promise((resolve) => {
      this.#whenDrained.push(resolve);
      this.#settle();
    });
  }

  release(isHandedBack = false): void {
    // An offer may have crossed the start of new work.
    this.#isHandedBack = isHandedBack && this.#isOffering;
    this.#pacer.flush();
    this.#release.abort(
      new SlipwayError("lease_lost", "The runner no longer holds this work.", "Send a message to go on."),
    );
    this.#socket.close();
    this.#spool.remove();
    this.#settle();
  }

  #stored(through: number): void {
    this.#spool.acknowledge(through);
    if (!this.#isResumed) {
      this.#isResumed = true;
      if (this.#isLeaving) this.#tellLeaving();
      for (const frame of this.#spool.frames) this.#send(frame);
    }
    this.#settle();
  }

  #settle(): void {
    if (this.#spool.bytes > 0) return;
    for (const resolve of this.#whenDrained.splice(0)) resolve();
    if (this.#isOffering) this.#send(JSON.stringify({ type: "idle" } satisfies LinkFrame));
  }

  #tellLeaving(): void {
    this.#send(JSON.stringify({ type: "leaving", isLeaving: this.#isLeaving } satisfies LinkFrame));
  }

  #send(frame: string): void {
    if (this.#isResumed) this.#socket.send(frame);
  }

  async #put(blob: string, bytes: Uint8Array<ArrayBuffer>): Promise<string> {
    await this.#persist((signal) => this.#edge.putBlob(this.#assignment, blob, bytes, signal)).catch((error) => {
      this.#uploads.delete(blob);
      throw error;
    });
    return blob;
  }

  /** Tries a transfer until it works. Failures count only while the edge is there. */
  async #persist<Result>(transfer: (signal: AbortSignal) => Promise<Result>, wanted = this.signal): Promise<Result> {
    const signal = AbortSignal.any([this.signal, wanted]);
    for (let failures = 0; ; await sleep(RETRY_MS, undefined, { signal })) {
      try {
        return await transfer(AbortSignal.any([signal, this.#connection.signal]));
      } catch (error) {
        if (this.#isResumed) failures += 1;
        if (failures >= FAILURES || isFinal(error)) throw error;
      }
    }
  }
}
