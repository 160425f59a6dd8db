import type { Report } from "../../protocol/link.ts";

const TICK_MS = 16;
const FRAME_CHARACTERS = 256_000;

/** Batches reports: the first after a pause leaves at once, and later ones at most once a tick. */
export class Pacer {
  readonly #send: (reports: Report[]) => void;
  #pending: Report[] = [];
  #characters = 0;
  #tick: NodeJS.Timeout | undefined;

  constructor(send: (reports: Report[]) => void) {
    this.#send = send;
  }

  add(report: Report): void {
    const last = this.#pending.at(-1);
    if (
      report.type === "append" &&
      last?.type === "append" &&
      last.id === report.id &&
      last.offset + last.text.length === report.offset
    ) {
      this.#pending[this.#pending.length - 1] = { ...last, text: last.text + report.text };
      this.#characters += report.text.length;
    } else {
      this.#pending.push(report);
      this.#characters += JSON.stringify(report).length;
    }
    const isEnding = report.type === "turnEnded" || report.type === "buildEnded";
    if (!this.#tick || isEnding || this.#characters >= FRAME_CHARACTERS) this.flush();
  }

  flush(): void {
    clearTimeout(this.#tick);
    this.#tick = undefined;
    if (this.#pending.length === 0) return;
    const reports = this.#pending;
    this.#pending = [];
    this.#characters = 0;
    this.#tick = setTimeout(() => this.flush(), TICK_MS);
    this.#send(reports);
  }
}
