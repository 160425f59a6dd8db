import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type Problem, SlipwayError } from "../protocol/errors.ts";
import type { Assignment, PoolMessage, Question, RunnerMessage } from "../protocol/fleet.ts";
import { limits } from "../protocol/limits.ts";
import type { Socket } from "../protocol/socket.ts";
import { Network } from "./egress/network.ts";
import { explain } from "./failures.ts";
import { describeLocalCodex, readLocalCodex } from "./gateway/local-codex.ts";
import { testConnection } from "./gateway/test-connection.ts";
import { Mirrors } from "./git/mirrors.ts";
import { Edge } from "./link/edge.ts";
import type { Held } from "./link/link.ts";
import type { RunnerOptions } from "./options.ts";
import { bwrapLauncher } from "./sandbox/bwrap.ts";
import { prepareHostView } from "./sandbox/host-view.ts";
import type { Site } from "./site.ts";
import { Disk } from "./snapshots/disk.ts";
import { HeldBuild } from "./snapshots/held-build.ts";
import { forkTask } from "./tasks/fork.ts";
import { HeldTask } from "./tasks/held-task.ts";
import { Standbys } from "./tasks/standbys.ts";

const MEMORY_PER_TASK = 512 * 1024 * 1024;

const waitedLongest: Problem = {
  code: "timed_out",
  message: `More than ${limits.waitingTasks} tasks on the runner were waiting for a person, and this one had waited longest.`,
  hint: "Continue it, and Codex will ask again.",
};

/** A runner's control socket, and the tasks and builds that it has been given over it. */
export class Runner {
  readonly #options: RunnerOptions;
  readonly #site: Site;
  readonly #edge: Edge;
  readonly #standbys: Standbys;
  readonly #socket: Socket;
  /** By kind and id. `held` is absent while an older lease of the same work is still closing. */
  readonly #leases = new Map<string, { epoch: number; held?: Held; closed: Promise<void> }>();
  #roomWanted = 0;
  #toldCapacity = 0;

  private constructor(options: RunnerOptions, site: Site, edge: Edge) {
    this.#options = options;
    this.#site = site;
    this.#edge = edge;
    this.#standbys = new Standbys(site, () => this.#reportStandbys());
    this.#socket = edge.dialPool({
      onMessage: (data) => this.#receive(JSON.parse(data)),
      onStatus: (connected) => {
        if (!connected) return;
        this.#reportStandbys();
        this.#toldCapacity = this.#capacity;
        this.#send({ type: "hello", capacity: this.#toldCapacity });
      },
    });
  }

  static async start(options: RunnerOptions, privileged: boolean): Promise<Runner> {
    const { dataDirectory: root, allowPrivate, closedPorts } = options;
    fs.mkdirSync(root, { recursive: true, mode: 0o700 });
    const [edge, disk] = await Promise.all([Edge.enrol(options), Disk.open(root, privileged)]);
    disk.guard.restoreBallast();
    const network = new Network({ allowPrivate, closedPorts, environment: process.env });
    const view = prepareHostView(path.join(root, "guest"), [root, ...options.hiddenPaths], network.caBundle());
    const mirrors = new Mirrors(path.join(root, "mirrors", edge.team), network, options.localRepositories);
    return new Runner(options, { launcher: bwrapLauncher(view, privileged), network, mirrors, disk }, edge);
  }

  async shutDown(): Promise<void> {
    this.#socket.close();
    await Promise.all(this.#held.map((held) => held.shutDown()));
  }

  #receive(message: PoolMessage): void {
    switch (message.type) {
      case "assign":
        this.#take(message.assignment);
        break;
      case "serve":
        this.#standbys.serve(message.served);
        break;
      case "makeRoom":
        this.#roomWanted = message.count;
        this.#rebalance();
        break;
      case "erase":
        void this.#erase(message.task);
        break;
      case "question":
        this.#answer(message.question).then(
          (value) => this.#send({ type: "answer", id: message.id, value }),
          (error) => this.#send({ type: "answer", id: message.id, problem: explain(error) }),
        );
        break;
    }
  }

  #take(assignment: Assignment): void {
    const key = `${assignment.kind}/${assignment.id}`;
    const older = this.#leases.get(key);
    if (older && older.epoch >= assignment.epoch) return;
    older?.held?.drop();
    const hold = async (): Promise<void> => {
      await older?.closed;
      lease.held = this.#hold(assignment);
      await lease.held.closed;
    };
    const lease: { epoch: number; held?: Held; closed: Promise<void> } = {
      epoch: assignment.epoch,
      closed: hold()
        .catch((error) => console.error(`Runner: ${key} did not close cleanly:`, error))
        .then(() => {
          if (this.#leases.get(key) === lease) this.#leases.delete(key);
        }),
    };
    this.#leases.set(key, lease);
  }

  #hold(assignment: Assignment): Held {
    const [site, edge] = [this.#site, this.#edge];
    if (assignment.kind === "build") return new HeldBuild(site, edge, assignment);
    const idleMs = this.#options.idleMs ?? limits.taskIdleMs;
    return new HeldTask(
      { site, edge, standbys: this.#standbys, idleMs, onChange: () => this.#rebalance() },
      assignment,
    );
  }

  get #held(): Held[] {
    return [...this.#leases.values()].flatMap(({ held }) => held ?? []);
  }

  /** A task that waits for a person uses no processor, so it does not take a place. */
  get #capacity(): number {
    const places = this.#options.capacity ?? Math.max(2, Math.floor(os.totalmem() / MEMORY_PER_TASK));
    return places + this.#held.filter(({ waitingTurn }) => waitingTurn).length;
  }

  /** Tells the pool how much room there is, and makes the room that it wants from the tasks that have been idle longest. */
  #rebalance(): void {
    const waiting = this.#held
      .flatMap(({ waitingTurn }) => waitingTurn ?? [])
      .sort((a, b) => (b.waitingSince ?? 0) - (a.waitingSince ?? 0));
    for (const turn of waiting.slice(limits.waitingTasks)) turn.interrupt(waitedLongest);
    if (this.#capacity !== this.#toldCapacity) {
      this.#toldCapacity = this.#capacity;
      this.#send({ type: "capacity", capacity: this.#toldCapacity });
    }
    const idle = this.#held
      .filter(({ idleSince }) => idleSince !== undefined)
      .sort((a, b) => (a.idleSince ?? 0) - (b.idleSince ?? 0));
    for (const held of idle.slice(0, this.#roomWanted)) held.offerBack();
  }

  async #erase(task: string): Promise<void> {
    const lease = this.#leases.get(`task/${task}`);
    lease?.held?.drop();
    await lease?.closed;
    await this.#site.disk.removeTask(task);
    this.#send({ type: "erased", task });
  }

  async #answer(question: Question): Promise<unknown> {
    const home = this.#options.localCodexHome;
    switch (question.ask) {
      case "testModel":
        return testConnection(this.#site.network, question.provider);
      case "lookUp":
        return this.#standbys.lookUp(question.environment, question.lookup);
      case "fork":
        return forkTask(this.#site, question.from, question.turn, question.to);
      case "describeLocalCodex":
        return home ? describeLocalCodex(home, process.env) : { status: "absent" };
      case "readLocalCodex":
        if (!home)
          throw new SlipwayError(
            "not_found",
            "This runner has no Codex set-up to import.",
            "Enter an API key instead.",
          );
        return readLocalCodex(home, process.env);
    }
  }

  #reportStandbys(): void {
    this.#send({ type: "standbys", standbys: this.#standbys.states });
  }

  #send(message: RunnerMessage): void {
    this.#socket.send(JSON.stringify(message));
  }
}
