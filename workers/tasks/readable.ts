import type { Edit } from "../../protocol/changes.ts";
import type { Check } from "../../protocol/checks.ts";
import type { HookRun } from "../../protocol/inspection.ts";
import type { Task, TaskWithTurns, Turn } from "../../protocol/tasks.ts";
import { type Mark, ViewedFiles } from "../changes/viewed.ts";
import { attempt, type Outcome } from "../objects/outcome.ts";
import { SandboxedObject } from "../work/sandboxed-object.ts";
import { editIn, endedTurn, hookRunsIn, type PastRequest, requestsIn, withTurns } from "./history.ts";
import { goalOf } from "./machine/delivery.ts";
import { checksOf } from "./machine/evidence.ts";
import type { DeliveryEvent, TaskCommand, TaskState, TeamEvent } from "./machine/state.ts";
import { type Progress, progressOf, type Stint, stintOf } from "./progress.ts";

/** The side of the Task object that answers from what it has stored. None of it needs a runner, or changes the task. */
export abstract class ReadableTask<Job extends string> extends SandboxedObject<
  TaskState,
  TaskCommand | TeamEvent | DeliveryEvent,
  Task,
  Job
> {
  /** Nothing if it has not been created. */
  progress(): Progress | "deleted" | undefined {
    if (this.isErased || (this.exists && this.state.task.deleted)) return "deleted";
    return this.exists ? progressOf(this.head(), this.journal) : undefined;
  }

  /** Nothing if it has been deleted. */
  stint(firstTurn: number): Stint | undefined {
    return this.isErased || this.state.task.deleted ? undefined : stintOf(this.head(), this.journal, firstTurn);
  }

  read(): TaskState {
    return this.state;
  }

  detail(): TaskWithTurns {
    return withTurns(this.head(), this.journal);
  }

  /** Nothing if it has been deleted meanwhile. */
  exported(): TaskWithTurns | undefined {
    return this.isErased ? undefined : this.detail();
  }

  turn(number: number): Turn | undefined {
    const { turn } = this.state.task;
    return number === turn.number ? turn : endedTurn(this.journal, number);
  }

  edit(id: string): Edit | undefined {
    return editIn(this.journal, id);
  }

  receipts(): (Check & { log: string })[] {
    return checksOf(this.state).map((check) => ({ ...check, log: this.journal.find(check.entry ?? "")?.text ?? "" }));
  }

  newestAnswer(): string {
    return this.journal.newestItem("agentMessage")?.text ?? "";
  }

  goal(): string {
    return goalOf(this.state, this.facts.entry);
  }

  viewed(person: string): Record<string, string> {
    return new ViewedFiles(this.db, person).marks;
  }

  markViewed(person: string, mark: Mark): Outcome<Record<string, string>> {
    return attempt(() => new ViewedFiles(this.db, person).mark(mark));
  }

  hookRuns(): HookRun[] {
    return this.isErased ? [] : hookRunsIn(this.journal, this.state.task.id);
  }

  requests(): PastRequest[] {
    return requestsIn(this.journal);
  }

  protected override head(): Task {
    return { ...super.head(), present: this.viewers.people() };
  }
}
