import type { JournalMessage } from "../../protocol/journal.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { Viewers } from "../objects/viewers.ts";

/** Tells a task's viewers who else is there. */
export class Presence {
  readonly #viewers: Viewers<JournalMessage<Task>>;
  #told: string | undefined;

  constructor(viewers: Viewers<JournalMessage<Task>>) {
    this.#viewers = viewers;
  }

  get hasCompany(): boolean {
    return this.#viewers.people().length > 1;
  }

  /** Somebody who is alone knows that from their snapshot. */
  arrived(): void {
    if (this.hasCompany) this.tell();
    else this.#told = JSON.stringify(this.#viewers.people());
  }

  tell(): void {
    const present = this.#viewers.people();
    if (JSON.stringify(present) === this.#told) return;
    this.#told = JSON.stringify(present);
    this.#viewers.broadcast({ type: "events", events: [{ type: "head", head: { present } }] });
  }
}
