import type { ObjectDatabase } from "../objects/stored-object.ts";
import type { TaskState } from "../tasks/machine/state.ts";
import type { Decision } from "../work/machine.ts";
import { StoredRecord } from "../work/records.ts";
import { type Announcement, announcementsOf } from "./announcements.ts";

/** The events that a task has yet to hand to its team's webhooks. */
export class Announcer {
  readonly #record: StoredRecord<Announcement[]>;

  constructor(db: ObjectDatabase) {
    this.#record = new StoredRecord(db, "announcements");
  }

  get unsent(): Announcement[] {
    return this.#record.get() ?? [];
  }

  /** Gives whether the decision causes any. */
  note(before: TaskState, decision: Decision<TaskState>): boolean {
    const announcements = announcementsOf(before, decision, Date.now());
    if (announcements.length > 0) this.#record.set([...this.unsent, ...announcements]);
    return announcements.length > 0;
  }

  drop(count: number): void {
    this.#record.set(this.unsent.slice(count));
  }
}
