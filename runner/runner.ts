import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { problemOf, SlipwayError } from "../protocol/errors.ts";
import type { Assignment, PoolMessage, Question, RunnerMessage } from "../protocol/fleet.ts";
import { limits } from "../protocol/limits.ts";
import type { Socket } from "../protocol/socket.ts";
import { Network } from "./egress/network.ts";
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
import { HeldTask } from "./tasks/held-task.ts";
import { Standbys } from "./tasks/standbys.ts";

const MEMORY_PER_TASK = 512 * 1024 * 1024;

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
        this.#send({
          type: "hello",
          capacity: options.capacity ?? Math.max(2, Math.floor(os.totalmem() / MEMORY_PER_TASK)),
        });
      },
    });
  }

  static async start(options: RunnerOptions, privileged: boolean): Promise<Runner> {
    const { dataDirectory: root, allowPrivate, closedPorts } = options;
    fs.mkdirSync(root, { recursive: true, mode: 0o700 });
    const [edge, disk] = await Promise.all([Edge.enrol(options), Disk.open(root, privileged)]);
    const network = new Network({ allowPrivate, closedPorts, environment: process.env });
    const view = prepareHostView(path.join(root, "guest"), [root, ...options.hiddenPaths], network.caBundle());
    const mirrors = new Mirrors(path.join(root, "mirrors", edge.team), network, options.localRepositories);
    return new Runner(options, { launcher: bwrapLauncher(view, privileged), network, mirrors, disk }, edge);
  }

  async shutDown(): Promise<void> {
    this.#socket.close();
    await Promise.all([...this.#leases.values()].map(({ held }) => held?.shutDown()));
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
        this.#makeRoom();
        break;
      case "question":
        this.#answer(message.question).then(
          (value) => this.#send({ type: "answer", id: message.id, value }),
          (error) => this.#send({ type: "answer", id: message.id, problem: problemOf(error) }),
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
    return new HeldTask({ site, edge, standbys: this.#standbys, idleMs, onIdle: () => this.#makeRoom() }, assignment);
  }

  /** Puts the tasks that have been idle longest to sleep. */
  #makeRoom(): void {
    const idle = [...this.#leases.values()].flatMap(({ held }) =>
      held?.idleSince === undefined ? [] : [{ held, since: held.idleSince }],
    );
    for (const { held } of idle.sort((a, b) => a.since - b.since).slice(0, this.#roomWanted)) held.offerBack();
  }

  async #answer(question: Question): Promise<unknown> {
    const home = this.#options.localCodexHome;
    switch (question.ask) {
      case "testModel":
        return testConnection(this.#site.network, question.provider);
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
