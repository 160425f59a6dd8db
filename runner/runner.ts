import fs from "node:fs";
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { version } from "../package.json";
import { type Problem, SlipwayError } from "../protocol/errors.ts";
import { type Assignment, type PoolMessage, PROTOCOL, type Question, type RunnerMessage } from "../protocol/fleet.ts";
import { limits } from "../protocol/limits.ts";
import type { Socket } from "../protocol/socket.ts";
import { HeldBuild } from "./builds/held-build.ts";
import { fetchArchive } from "./extensions/git-archive.ts";
import { Inspectors } from "./extensions/inspectors.ts";
import { explain } from "./failures.ts";
import { listProviderModels } from "./gateway/exchange.ts";
import { describeLocalCodex, readLocalCodex } from "./gateway/local-codex.ts";
import { testConnection } from "./gateway/test-connection.ts";
import { testImages } from "./image-generation/images-api.ts";
import { Leases } from "./leases.ts";
import { Edge } from "./link/edge.ts";
import { identify, shutOut } from "./link/identity.ts";
import type { Drain, Held } from "./link/link.ts";
import { about, forwardErrors, log } from "./log.ts";
import type { RunnerOptions } from "./options.ts";
import { proposeFor } from "./preparation/proposal.ts";
import { openSite, type Site } from "./site.ts";
import { snapshotsOnDisk } from "./snapshots/snapshots.ts";
import { HeldTask } from "./tasks/held-task.ts";
import { TaskRecord } from "./tasks/record.ts";
import { Standbys } from "./tasks/standbys.ts";
import { transcribe } from "./voice/transcription.ts";

const MEMORY_PER_TASK = 512 * 1024 * 1024;
/** Time for an assignment that crossed the news that the runner is stopping. */
const CROSSING_MS = 300;
const LISTED_SNAPSHOTS = 1000;

const waitedLongest: Problem = {
  code: "timed_out",
  message: `More than ${limits.waitingTasks} tasks on the runner were waiting for a person, and this one had waited longest.`,
  hint: "Continue it, and Codex will ask again.",
};

type Said<Type> = Omit<Extract<RunnerMessage, { type: Type }>, "type">;

/** A runner's control socket, and the tasks and builds that it has been given over it. */
export class Runner {
  /** Rejects if the edge does not know it. */
  readonly failure: Promise<never>;
  readonly #options: RunnerOptions;
  readonly #site: Site;
  readonly #edge: Edge;
  readonly #standbys: Standbys;
  readonly #inspectors: Inspectors;
  readonly #socket: Socket;
  readonly #leases = new Leases(
    (assignment) =>
      about({ team: assignment.build.team, [assignment.kind]: assignment.id }, () => this.#hold(assignment)),
    () => this.#onClosed(),
  );
  /** When turns are interrupted: for a drain that the pool has ordered, and for the runner's own stop. */
  readonly #drainBy: { ordered?: number | undefined; stopping?: number } = {};
  #drainTimer: NodeJS.Timeout | undefined;
  #drain: Drain;
  #onClosed: () => void = () => {};
  #roomWanted = 0;
  #toldRoom = "";
  #absence: string | undefined = "It is not connected to the edge.";

  private constructor(options: RunnerOptions, site: Site, edge: Edge) {
    this.#options = options;
    this.#site = site;
    this.#edge = edge;
    this.failure = new Promise((_, reject) => {
      edge.onShutOut = () => reject(shutOut());
    });
    forwardErrors((line) => this.#send({ type: "failed", line: { ...line, message: line.message.slice(0, 200) } }));
    const reportStock = (): void => this.#send({ type: "stock", ...this.#stock });
    this.#standbys = new Standbys(site, reportStock);
    this.#inspectors = new Inspectors(site, this.#standbys);
    site.cache.onSnapshotsChange = reportStock;
    this.#socket = edge.dialPool({
      onMessage: (data) => this.#receive(JSON.parse(data)),
      onStatus: (connected) => {
        this.#absence = "It is not connected to the edge.";
        if (!connected) return;
        this.#toldRoom = JSON.stringify(this.#room);
        this.#send({
          type: "hello",
          protocol: PROTOCOL,
          version,
          profile: site.profile,
          ...this.#room,
          ...this.#stock,
        });
      },
    });
  }

  static async start(options: RunnerOptions, privileged: boolean): Promise<Runner> {
    fs.mkdirSync(options.dataDirectory, { recursive: true, mode: 0o700 });
    const edge = new Edge(options.url, await identify(options));
    return new Runner(options, await openSite(options, privileged, edge), edge);
  }

  /** Why it takes no work, if it does not. A drain that people ordered is no fault of its own. */
  get whyNotReady(): string | undefined {
    return this.#drainBy.stopping === undefined ? this.#absence : "It is stopping.";
  }

  /** Keeps the leases, for a runner that will be back on the same disk. */
  async shutDown(): Promise<void> {
    this.#socket.close();
    await Promise.all(this.#leases.held.map((held) => held.shutDown()));
  }

  /** Resolves when every task has been saved and given back. */
  async stop(withinMs: number): Promise<void> {
    this.#drainBy.stopping = Math.min(Date.now() + withinMs, this.#drainBy.stopping ?? Number.POSITIVE_INFINITY);
    this.#applyDrain();
    this.#rebalance();
    // Only the pool can say which leases an earlier process left.
    const { disk, cache } = this.#site;
    while (this.#absence && disk.find("tasks/*").some((task) => !cache.has(task))) await sleep(CROSSING_MS);
    if (!this.#absence) await sleep(CROSSING_MS);
    while (!this.#leases.isEmpty) {
      await new Promise<void>((resolve) => {
        this.#onClosed = resolve;
      });
    }
  }

  #receive(message: PoolMessage): void {
    switch (message.type) {
      case "welcome":
        this.#absence = undefined;
        log("info", `Connected to ${this.#options.url}.`, { runner: this.#edge.runner });
        break;
      case "refused":
        this.#absence = message.problem.message;
        log("warn", `${message.problem.message} ${message.problem.hint}`);
        break;
      case "assign":
        this.#leases.take(message.assignment);
        break;
      case "serve":
        this.#standbys.serve(message.served);
        break;
      case "refit":
        this.#standbys.refit(message.team);
        break;
      case "makeRoom":
        this.#roomWanted = message.count;
        this.#rebalance();
        break;
      case "drain":
        this.#drainBy.ordered = message.withinMs === null ? undefined : Date.now() + message.withinMs;
        this.#applyDrain();
        break;
      case "erase":
        void this.#erase(message.task, message.before);
        break;
      case "forget":
        void this.#forget(message.team, message.builds);
        break;
      case "drop":
        void this.#drop(message.builds);
        break;
      case "question":
        this.#answer(message.question).then(
          (value) => this.#send({ type: "answer", id: message.id, value }),
          (error) => this.#send({ type: "answer", id: message.id, problem: explain(error) }),
        );
        break;
    }
  }

  #hold(assignment: Assignment): Held {
    const [site, edge, standbys] = [this.#site, this.#edge, this.#standbys];
    const idleMs = this.#options.idleMs ?? limits.taskIdleMs;
    const onChange = (): void => this.#rebalance();
    log("info", "Took a lease.", { epoch: assignment.epoch });
    const held =
      assignment.kind === "build"
        ? new HeldBuild({ site, edge, onChange }, assignment)
        : new HeldTask({ site, edge, standbys, idleMs, onChange }, assignment);
    if (this.#drain) held.drain(this.#drain);
    return held;
  }

  #applyDrain(): void {
    const leftMs = Math.min(...Object.values(this.#drainBy).flatMap((time) => time ?? [])) - Date.now();
    clearTimeout(this.#drainTimer);
    this.#drain = leftMs === Number.POSITIVE_INFINITY ? undefined : leftMs > 0 ? "soon" : "now";
    if (this.#drain === "soon") this.#drainTimer = setTimeout(() => this.#applyDrain(), leftMs);
    for (const held of this.#leases.held) held.drain(this.#drain);
  }

  /** A task that waits for a person, or only for its save, uses no processor, so it does not take a place. */
  get #room(): Said<"room"> {
    const memory = Math.min(os.totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
    const places = this.#options.capacity ?? Math.max(2, Math.floor(memory / MEMORY_PER_TASK));
    const resting = this.#leases.held.filter(({ waitingTurn, isStuck }) => waitingTurn || isStuck);
    return { capacity: places + resting.length, isStopping: this.#drainBy.stopping !== undefined };
  }

  get #stock(): Said<"stock"> {
    return { standbys: this.#standbys.states, snapshots: snapshotsOnDisk(this.#site).slice(0, LISTED_SNAPSHOTS) };
  }

  /** Tells the pool how much room there is, and makes the room that it wants from the tasks that have been idle longest. */
  #rebalance(): void {
    const { held } = this.#leases;
    const waiting = held
      .flatMap(({ waitingTurn }) => waitingTurn ?? [])
      .sort((a, b) => (b.waitingSince ?? 0) - (a.waitingSince ?? 0));
    for (const turn of waiting.slice(limits.waitingTasks)) turn.interrupt(waitedLongest);
    const room = this.#room;
    if (JSON.stringify(room) !== this.#toldRoom) this.#send({ type: "room", ...room });
    this.#toldRoom = JSON.stringify(room);
    const idle = held
      .filter(({ idleSince }) => idleSince !== undefined)
      .sort((a, b) => (a.idleSince ?? 0) - (b.idleSince ?? 0));
    for (const each of idle.slice(0, this.#roomWanted)) each.offerBack();
  }

  async #erase(task: string, before: number): Promise<void> {
    const { disk, cache } = this.#site;
    await this.#leases.afterTask(task, before, async () => {
      if ((new TaskRecord(disk.task(task)).content.epoch ?? 0) >= before) return;
      cache.withdraw(disk.task(task));
      await disk.removeTask(task);
    });
    this.#send({ type: "erased", task, before });
  }

  async #drop(builds: string[]): Promise<void> {
    this.#standbys.forget(builds);
    for (const build of builds) await this.#site.cache.evict(this.#site.disk.build(build));
  }

  async #forget(team: string, builds: string[]): Promise<void> {
    const { disk, cache } = this.#site;
    await this.#drop(builds);
    for (const directory of disk.find(`{images/${team}-*,bundles/${team}-*,mirrors/${team}}`))
      await cache.evict(directory);
    this.#send({ type: "forgotten", team });
  }

  async #answer(question: Question): Promise<unknown> {
    const home = this.#options.localCodexHome;
    switch (question.ask) {
      case "testModel":
        return testConnection(this.#site.network, question.provider);
      case "testImages":
        return testImages(this.#site.network, question.provider, question.model);
      case "listProviderModels":
        return { models: await listProviderModels(this.#site.network, question.provider) };
      case "transcribe":
        return transcribe(this.#site, question);
      case "propose":
        return proposeFor(this.#site, question.build, question.repositoryTokens);
      case "lookUp":
        return this.#standbys.lookUp(question.served, question.lookup);
      case "inspect":
        return this.#inspectors.answer(question, question.inspection);
      case "try":
        return this.#inspectors.try(question.team, question.trial);
      case "fetchArchive":
        return fetchArchive(this.#site, question);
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

  #send(message: RunnerMessage): void {
    this.#socket.send(JSON.stringify(message));
  }
}
