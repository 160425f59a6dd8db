import { type Problem, SlipwayError } from "../../protocol/errors.ts";
import type { TurnOrder, TurnResult } from "../../protocol/link.ts";
import { runnerLost } from "../../protocol/problems.ts";
import type { Check, Usage } from "../../protocol/tasks.ts";
import { runCodexTurn } from "../codex/turn.ts";
import { explain } from "../failures.ts";
import { storeChanges } from "../git/changes.ts";
import { compareCheckpoints, takeCheckpoint } from "../git/checkpoints.ts";
import type { Link } from "../link/link.ts";
import { runChecks, skipped } from "./checks.ts";
import type { TaskSandbox } from "./task-sandbox.ts";
import { TurnEntries } from "./turn-entries.ts";

const overflow = new SlipwayError(
  "too_large",
  "The turn produced more output than the runner can hold for the edge.",
  "Check the runner's connection, then send a message to go on.",
);

/** One turn on a runner, from waking the task to the result, which is reported whatever goes wrong. */
export class TurnRun {
  readonly #sandbox: TaskSandbox;
  readonly #link: Link;
  readonly #number: number;
  readonly #entries: TurnEntries;
  readonly #abort = new AbortController();
  #problem: Problem | null = null;
  #wasInterrupted = false;
  #usage: Usage | null = null;

  constructor(sandbox: TaskSandbox, link: Link, number: number) {
    this.#sandbox = sandbox;
    this.#link = link;
    this.#number = number;
    this.#entries = new TurnEntries(link, number, () => this.#abort.abort(overflow));
  }

  interrupt(problem: Problem): void {
    this.#abort.abort(SlipwayError.from(problem));
  }

  async run(order: TurnOrder): Promise<void> {
    await this.#converse(order).catch((error) => this.#fail(error));
    await this.#finish();
  }

  /** Ends a turn that an earlier runner process began. It is never run again. */
  async recover(): Promise<void> {
    this.#problem = runnerLost;
    this.#wasInterrupted = true;
    await this.#finish();
  }

  async #converse(order: TurnOrder): Promise<void> {
    const { signal } = this.#abort;
    const { record } = this.#sandbox;
    const number = this.#number;
    signal.throwIfAborted();
    const { base, agent, threadId, checkpoint } = await this.#sandbox.wake(order, this.#entries, signal);
    signal.throwIfAborted();
    record.update({ base, threadId, turn: { number } });

    const checkpointed = checkpoint().then(async ({ tree }) => {
      // After this tick, so that the write does not delay the turn's start.
      await new Promise(setImmediate);
      record.update({ firstTree: record.content.firstTree ?? tree, turn: { number, before: tree } });
      this.#link.report({ type: "turnStarted", turn: number, base });
    });
    const onUsage = (usage: Usage | null): void => {
      this.#usage = usage;
    };
    const [conversation, checkpointing] = await Promise.allSettled([
      runCodexTurn(agent, { threadId, order, entries: this.#entries, checkpointed, signal, onUsage }),
      checkpointed,
    ]);
    this.#wasInterrupted = !agent.appServer.isAlive;
    for (const step of [checkpointing, conversation]) if (step.status === "rejected") throw step.reason;
  }

  async #finish(): Promise<void> {
    const { record } = this.#sandbox;
    const { changes, tree, reported } = (await this.#compare().catch((error) => this.#fail(error))) ?? {};
    const checks = changes?.turn && tree ? await this.#check(tree) : [];
    await this.#entries.settled();

    const problem = this.#problem;
    const wasInterrupted = this.#wasInterrupted || problem?.code === "stopped" || problem?.code === "runner_lost";
    const status = !problem ? "completed" : wasInterrupted && problem.code !== "too_large" ? "interrupted" : "failed";
    const result: TurnResult = { status, problem, usage: this.#usage, checks, changes: changes ?? null };
    try {
      record.update({ reported: reported ?? record.content.reported, turn: { number: this.#number, result } });
    } finally {
      this.#link.report({ type: "turnEnded", turn: this.#number, result });
    }
  }

  /** Takes the closing checkpoint and stores the diffs. Gives nothing if the turn never began or left all as it was. */
  async #compare(): Promise<
    { changes: TurnResult["changes"]; tree: string; reported: { tree: string; mergeBase: string } } | undefined
  > {
    const { base, firstTree, reported, turn } = this.#sandbox.record.content;
    if (!base || !firstTree || turn?.number !== this.#number || !turn.before) return undefined;
    const workspace = await this.#sandbox.workspace();
    const after = await takeCheckpoint(workspace, base, "next");
    const { tree, mergeBase, unreadable } = after;
    if (unreadable.length > 0)
      this.#entries.notice(
        "warning",
        `The diff leaves out files that cannot be read, such as ${unreadable.join(", ")}.`,
      );
    const known = reported ?? { tree: firstTree, mergeBase: base.commit ?? "" };
    if (tree === turn.before && tree === known.tree && mergeBase === known.mergeBase) return undefined;

    const raw = await compareCheckpoints(workspace, base, firstTree, turn.before, after);
    const upload = this.#link.upload.bind(this.#link);
    const [turnChanges, taskChanges] = await Promise.all([
      storeChanges(raw.turn, upload),
      storeChanges(raw.task, upload),
    ]);
    return { changes: { turn: turnChanges, task: taskChanges }, tree, reported: { tree, mergeBase } };
  }

  async #check(tree: string): Promise<Check[]> {
    const source = await this.#sandbox.workspace();
    const { base } = this.#sandbox.record.content;
    const checks = source.build.spec.checks.map(skipped);
    if (this.#problem || !base) return checks;
    try {
      let index = 0;
      for await (const check of runChecks({ source, base, tree, entries: this.#entries, signal: this.#abort.signal }))
        checks[index++] = check;
    } catch (error) {
      this.#fail(error);
    }
    return checks;
  }

  /** The first failure is the turn's cause; later ones are only mentioned. */
  #fail(error: unknown): undefined {
    const problem = explain(error);
    if (this.#problem) this.#entries.notice("warning", problem.message);
    this.#problem ??= problem;
  }
}
