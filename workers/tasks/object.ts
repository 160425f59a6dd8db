import { SlipwayError } from "../../protocol/errors.ts";
import type { Orders } from "../../protocol/link.ts";
import { type Task, type TaskDetail, TaskSummary, type Turn } from "../../protocol/tasks.ts";
import { type Bindings, database } from "../bindings.ts";
import { modelAccess } from "../models/connections.ts";
import { teamObject } from "../objects/names.ts";
import { attempt, type Outcome } from "../objects/outcome.ts";
import { WorkObject } from "../work/object.ts";
import { StoredRecord } from "../work/records.ts";
import {
  createTask,
  messageId,
  type TaskCommand,
  type TaskSeed,
  type TaskState,
  TURN_END_PREFIX,
  taskMachine,
  turnEndId,
} from "./decide.ts";
import { tasks } from "./tables.ts";

/** An idempotency key, and a digest of the request that came with it. */
export type Receipt = { key: string; fingerprint: string };

export class TaskObject extends WorkObject<TaskState, TaskCommand, Task> {
  #isRegistered = false;

  constructor(ctx: DurableObjectState, env: Bindings) {
    super(ctx, env, taskMachine);
  }

  async create(seed: TaskSeed, receipt: Receipt | undefined): Promise<Outcome<Task>> {
    const outcome = this.#once(receipt, () => this.apply(createTask(seed, Date.now())));
    await this.flush();
    return outcome;
  }

  /** Gives the task as the command left it, also when the command is a repeat. */
  command(command: TaskCommand, receipt: Receipt | undefined): Outcome<Task> {
    return this.#once(receipt, () => this.decide(command));
  }

  head(): Task {
    return taskMachine.head(this.state);
  }

  detail(): TaskDetail {
    const task = this.head();
    const ended = this.journal
      .withPrefix(TURN_END_PREFIX)
      .flatMap(({ body }) => (body.kind === "turnEnd" ? [body.turn] : []));
    return { ...task, turns: task.status === "idle" ? ended : [...ended, task.turn] };
  }

  turn(number: number): Turn | undefined {
    const { turn } = this.state.task;
    if (number === turn.number) return turn;
    const body = this.journal.find(turnEndId(number))?.body;
    return body?.kind === "turnEnd" ? body.turn : undefined;
  }

  protected async publish(state: TaskState): Promise<void> {
    const { id, createdAt, createdBy } = state.task;
    if (!this.#isRegistered) {
      const row = { team: this.team, id, build: state.build.id, createdBy: createdBy.id, createdAt };
      await database(this.env).insert(tasks).values(row).onConflictDoNothing();
      this.#isRegistered = true;
    }
    await teamObject(this.env, this.team).indexTask(TaskSummary.parse(this.head()));
  }

  protected async orders(): Promise<Orders> {
    if (taskMachine.phase(this.state) !== "active") return { turn: null };
    const model = await modelAccess(this.env, this.team, this.state.build.spec);
    const { status, turn } = this.state.task;
    const message = this.journal.find(messageId(turn.number));
    if (status === "idle" || message?.body.kind !== "message") return { turn: null };
    return {
      turn: {
        number: turn.number,
        prompt: message.text,
        author: message.body.author,
        stop: status === "stopping",
        model,
      },
    };
  }

  #once(receipt: Receipt | undefined, change: () => void): Outcome<Task> {
    const record = receipt && new StoredRecord<{ fingerprint: string; task: Task }>(this.db, `receipt:${receipt.key}`);
    const earlier = record?.get();
    return attempt(() => {
      if (earlier && earlier.fingerprint !== receipt?.fingerprint) {
        throw new SlipwayError(
          "idempotency_conflict",
          "This Idempotency-Key was already used for a different request.",
          "Use a new key for each new request.",
        );
      }
      if (earlier) return earlier.task;
      return this.commit(() => {
        change();
        if (receipt) record?.set({ fingerprint: receipt.fingerprint, task: this.head() });
        return this.head();
      });
    });
  }
}
