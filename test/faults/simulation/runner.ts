import path from "node:path";
import type { Assignment } from "../../../protocol/fleet.ts";
import type { Report, TurnOrder } from "../../../protocol/link.ts";
import { openSocket, type Socket } from "../../../protocol/socket.ts";
import { Link } from "../../../runner/link/link.ts";
import { scratchDirectory } from "../../support/scratch.ts";
import type { Random } from "../random.ts";
import type { SimulatedEdge } from "./edge.ts";
import { approval, base, turnResult } from "./samples.ts";

type Held = { assignment: Assignment; link: Link; socket?: Socket; order?: TurnOrder | null };

/** The real link, pacer and spool, under a stand-in for Codex that remembers what it has said. */
export class SimulatedRunner {
  /** The text of each entry that it has reported, in order. */
  readonly said = new Map<string, string>();
  readonly #streamed = new Map<string, string>();
  readonly asked: string[] = [];
  readonly #edge: SimulatedEdge;
  readonly #random: Random;
  readonly #spools = scratchDirectory();
  readonly #delivered = new Set<string>();
  #held: Held | undefined;
  #started = 0;
  #ended = 0;
  #open: string[] = [];

  constructor(edge: SimulatedEdge, random: Random) {
    this.#edge = edge;
    this.#random = random;
  }

  /** Does one small thing of the turn that it has been ordered to run. */
  work({ isHurried = false } = {}): void {
    const { assignment } = this.#edge;
    if (assignment && assignment.epoch !== this.#held?.assignment.epoch) {
      this.#held?.link.release();
      this.#hold(assignment);
    }
    const { link, order } = this.#held ?? {};
    if (!link || order === undefined) return;
    const isIdle = !order || order.number <= this.#ended;
    link.offerBack(isIdle && this.#random.chance(30));
    if (!isIdle) for (const report of this.#nextReports(order, isHurried)) link.report(report);
  }

  /** Whether an entry has had this text at some time. */
  hasSaid(id: string, text: string): boolean {
    return [this.said, this.#streamed].some((texts) => texts.get(id)?.startsWith(text));
  }

  /** A new process takes over the spool. Only what had reached the spool counts as said. */
  restart(): void {
    if (!this.#held) return;
    this.stop();
    this.#hold(this.#held.assignment);
  }

  stop(): void {
    void this.#held?.link.drained();
    this.#held?.socket?.close();
  }

  #hold(assignment: Assignment): void {
    const WebSocket = this.#edge.socketFor({ role: "runner", runner: "runner", epoch: assignment.epoch });
    let socket: Socket | undefined;
    const edge = { dialWork: (_, listeners) => (socket = openSocket({ url: "ws://edge", WebSocket, ...listeners })) };
    const link = new Link(edge, assignment, path.join(this.#spools, String(assignment.epoch)), ({ turn }) => {
      held.order = turn;
    });
    const held: Held = { assignment, link, socket };
    this.#held = held;
  }

  *#nextReports({ number: turn, message, steers }: TurnOrder, isHurried: boolean): Iterable<Report> {
    const random = this.#random;
    if (turn > this.#started) yield { type: "turnStarted", turn, base, directory: "/workspace/repository" };
    this.#started = turn;
    for (const { id } of [message, ...steers].filter(({ id }) => !this.#delivered.has(id))) {
      this.#delivered.add(id);
      yield { type: "delivered", turn, message: id };
    }
    const open = random.pick(this.#open);
    if (isHurried || random.chance(3)) {
      this.#ended = turn;
      this.#open = [];
      yield { type: "turnEnded", turn, result: turnResult("completed") };
    } else if (random.chance(4)) {
      this.asked.push(`request${this.asked.length}`);
      yield { type: "asked", turn, request: approval(`request${this.asked.length - 1}`) };
    } else if (!open || random.chance(15)) {
      const id = `${turn}:${this.said.size}`;
      this.#open.push(id);
      // Some are long, so that a snapshot leaves entries out and viewers have to page.
      yield this.#put(id, turn, "x".repeat(random.chance(30) ? 25_000 : 0), "open");
    } else if (random.chance(10)) {
      this.#open = this.#open.filter((id) => id !== open);
      this.#streamed.set(open, this.said.get(open) ?? "");
      yield this.#put(open, turn, `The final text of ${open}.`, "done");
    } else {
      const [before = "", text] = [this.said.get(open), `🌊${random.between(0, 999)} `];
      this.said.set(open, before + text);
      yield { type: "append", id: open, offset: before.length, text };
    }
  }

  #put(id: string, turn: number, text: string, state: "open" | "done"): Report {
    this.said.set(id, text);
    return {
      type: "put",
      entry: { id, turn, text, body: { kind: "item", item: { type: "agentMessage", id }, state } },
    };
  }
}
