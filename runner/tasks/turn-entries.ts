import type { EntryBody, EntryContent, NewEntry } from "../../protocol/journal.ts";
import { limits } from "../../protocol/limits.ts";
import type { Report } from "../../protocol/link.ts";
import type { BlockedHost } from "../../protocol/network.ts";
import type { Link } from "../link/link.ts";

const NOTICES = 50;
const STILL_COMING = "\n[The rest is shown when this ends.]";

/** Writes one turn's entries, and keeps each within the size that the journal holds. */
export class TurnEntries {
  readonly #link: Pick<Link, "report" | "upload" | "isFull">;
  readonly turn: number;
  readonly #onFull: () => void;
  /** The length so far of each entry that is still streaming. */
  readonly #open = new Map<string, number>();
  readonly #ids = new Map<string, string>();
  readonly #notices = new Set<string>();
  #uploads: Promise<unknown> = Promise.resolve();
  #uploadingBytes = 0;

  constructor(link: Pick<Link, "report" | "upload" | "isFull">, turn: number, onFull: () => void) {
    this.#link = link;
    this.turn = turn;
    this.#onFull = onFull;
  }

  put(key: string, content: EntryContent, state: "open" | "done"): void {
    if (this.#link.isFull || this.#uploadingBytes > limits.spoolBytes) {
      this.#onFull();
      return;
    }
    const entry: NewEntry = { id: this.idOf(key), turn: this.turn, ...cut(content) };
    const wasOpen = this.#open.delete(key);
    if (state === "open") this.#open.set(key, entry.text.length);
    if (state === "open" || (entry.text === content.text && entry.body === content.body)) {
      this.#link.report({ type: "put", entry });
      return;
    }

    // The entry takes its place now, but names its blob only once that can be read.
    if (!wasOpen && entry.body.kind === "item")
      this.#link.report({ type: "put", entry: { ...entry, body: { ...entry.body, state: "open" } } });
    const bytes = Buffer.from(JSON.stringify(content));
    this.#uploadingBytes += bytes.length;
    const stored = this.#link.upload(bytes).then(
      (blob) => this.#link.report({ type: "put", entry: { ...entry, whole: { blob, bytes: bytes.length } } }),
      () => {
        this.#link.report({ type: "put", entry });
        this.notice("warning", "A long output was cut, and its whole text could not be stored.");
      },
    );
    this.#uploads = Promise.all([this.#uploads, stored]).then(() => {
      this.#uploadingBytes -= bytes.length;
    });
  }

  report(report: Report): void {
    if (this.#link.isFull) this.#onFull();
    this.#link.report(report);
  }

  append(key: string, delta: string): void {
    const offset = this.#open.get(key);
    if (offset === undefined || offset > limits.entryCharacters) return;
    const room = limits.entryCharacters - offset;
    const text = delta.length > room ? delta.slice(0, room).toWellFormed() + STILL_COMING : delta;
    this.#open.set(key, offset + text.length);
    this.#link.report({ type: "append", id: this.idOf(key), offset, text });
  }

  /** Says a thing once in a turn. */
  notice(level: "info" | "warning", text: string, blocked?: BlockedHost): void {
    const shown = text.slice(0, 2000);
    if (this.#notices.has(shown) || this.#notices.size >= NOTICES) return;
    this.#notices.add(shown);
    const id = `${this.turn}-notice-${crypto.randomUUID()}`;
    this.#link.report({
      type: "put",
      entry: { id, turn: this.turn, text: shown, body: { kind: "notice", level, blocked } },
    });
  }

  /** Resolves when every cut entry has been reported in its final form. */
  async settled(): Promise<void> {
    await this.#uploads;
  }

  /** Ids are short because every delta carries one, and the runner's own so that the sandbox cannot name another entry. */
  idOf(key: string): string {
    const id = this.#ids.get(key) ?? `${this.turn}:${this.#ids.size + 1}`;
    this.#ids.set(key, id);
    return id;
  }
}

function cut({ text, body }: EntryContent): EntryContent {
  return { text: cutText(text), body: cutBody(body) };
}

/** Keeps the start and the end. */
function cutText(text: string): string {
  if (text.length <= limits.entryCharacters) return text;
  const half = limits.entryCharacters / 2;
  return `${text.slice(0, half)}\n[${text.length - 2 * half} characters are left out here.]\n${text.slice(-half)}`.toWellFormed();
}

/** Keeps an item's small fields. */
function cutBody(body: EntryBody): EntryBody {
  if (body.kind !== "item" || JSON.stringify(body).length <= limits.entryCharacters) return body;
  const small = Object.entries(body.item).filter((field) => JSON.stringify(field).length <= 1000);
  return { ...body, item: { ...Object.fromEntries(small.slice(0, 30)), type: body.item.type, id: body.item.id } };
}
