import type { Opening, Pass, Right } from "../objects/passes.ts";
import type { ObjectDatabase } from "../objects/stored-object.ts";
import { StoredRecord } from "../work/records.ts";
import type { TaskState } from "./machine/state.ts";

type Started = Right & { terminal: string; person: string; isRevoked?: boolean };

/** Enough for all that are open, and those that the runner has not listed yet. */
const NEWEST_KEPT = 16;

/** Under which pass each of a task's terminals was started. A terminal ends with its pass, attached or not. */
export class TerminalPasses {
  readonly #record: StoredRecord<Started[]>;

  constructor(db: ObjectDatabase) {
    this.#record = new StoredRecord(db, "terminals");
  }

  get #all(): Started[] {
    return this.#record.get() ?? [];
  }

  /** For the runner to close. */
  get revoked(): string[] {
    return this.#all.flatMap(({ terminal, isRevoked }) => (isRevoked ? terminal : []));
  }

  add({ terminals }: TaskState["task"], terminal: string, { person, credential, permission }: Pass): void {
    const isListed = (started: Started): boolean => terminals.some(({ id }) => id === started.terminal);
    const kept = this.#all.filter(
      (started, index, all) =>
        started.terminal !== terminal && (isListed(started) || index >= all.length - NEWEST_KEPT),
    );
    this.#record.set([...kept, { terminal, person: person.id, credential, permission }]);
  }

  /** One person's, or everybody's. */
  openings(person: string | undefined, onRevoked: () => void): Opening[] {
    const revoke = (terminal: string): void => {
      this.#record.set(this.#all.map((each) => (each.terminal === terminal ? { ...each, isRevoked: true } : each)));
      onRevoked();
    };
    return this.#all
      .filter((started) => !started.isRevoked && (person ?? started.person) === started.person)
      .map((started) => ({ ...started, end: () => revoke(started.terminal) }));
  }
}
