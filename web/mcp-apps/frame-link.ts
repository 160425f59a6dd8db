import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { JSONRPCMessageSchema } from "@modelcontextprotocol/core";
import { limits } from "../../protocol/limits.ts";
import { t } from "../language/text.ts";

const PING_MS = 1000;
const FOCUS_THEFTS = 5;
/** A file comes as base64. */
const DOWNLOAD_MESSAGE_BYTES = (limits.appDownloadBytes * 4) / 3 + limits.appMessageBytes;

/** From public/frame.html. `isUsed` says that a person has just clicked or typed in the app. */
type Relayed = { json: string | undefined; at: number; isUsed: boolean };

function isWithin(source: MessageEventSource | null, frame: Window): boolean {
  if (source === frame) return true;
  return source !== null && "parent" in source && source.parent !== source && isWithin(source.parent, frame);
}

/** The bridge's way to an app, through the shell that isolates it. An app that misuses it is stopped. */
export class FrameLink implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  onEscape?: () => void;
  /** Whether a person was using the app when it sent its newest message. */
  isUsed = false;
  readonly #frame: HTMLIFrameElement;
  readonly #stop: (reason: string) => void;
  readonly #listening = new AbortController();
  #pings: ReturnType<typeof setInterval> | undefined;
  #unanswered = 0;
  #second = { start: 0, messages: 0 };
  /** The field that the app has just taken the focus from. */
  #left: HTMLElement | undefined;
  #thefts = 0;

  constructor(frame: HTMLIFrameElement, stop: (reason: string) => void) {
    this.#frame = frame;
    this.#stop = stop;
  }

  async start(): Promise<void> {
    const { signal } = this.#listening;
    addEventListener("message", (event) => this.#hear(event), { signal });
    this.#guardFields(signal);
    // Pings are counted rather than timed, so that a laptop's sleep is not taken for the app's.
    this.#pings = setInterval(() => {
      this.#unanswered += 1;
      if (this.#unanswered * PING_MS > limits.appStartMs) this.#stop(t("It stopped answering."));
      else this.#post({ forApp: "ping" });
    }, PING_MS);
  }

  show(title: string, html: string): void {
    this.#post({ title, html, isApp: true });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#post({ forApp: message });
  }

  async close(): Promise<void> {
    this.#listening.abort();
    clearInterval(this.#pings);
    this.onclose?.();
  }

  /** The shell's origin is opaque, so a message cannot be addressed to it by name. */
  #post(data: object): void {
    this.#frame.contentWindow?.postMessage(data, "*");
  }

  #hear(event: MessageEvent<Relayed>): void {
    const shell = this.#frame.contentWindow;
    if (!shell || !isWithin(event.source, shell)) return;
    // What bypasses the shell is counted, and never read.
    const { json = "", at, isUsed } = event.source === shell ? event.data : { at: Date.now(), isUsed: this.isUsed };
    this.isUsed = isUsed;
    // By the shell's clock, since messages also come in a rush after this page has been busy.
    if (Math.abs(at - this.#second.start) >= 1000) this.#second = { start: at, messages: 0 };
    this.#second.messages += Math.ceil(json.length / limits.appMessageBytes) || 1;
    if (json.length > DOWNLOAD_MESSAGE_BYTES) this.#stop(t("It sent a message that is too large."));
    else if (this.#second.messages > limits.appMessagesPerSecond) this.#stop(t("It sent too many messages."));
    else if (json === '"pong"') this.#notePong();
    else if (json === '"escape"') this.onEscape?.();
    else if (json) this.#read(json);
  }

  #read(json: string): void {
    const message = JSONRPCMessageSchema.safeParse(JSON.parse(json)).data;
    const isDownload = message && "method" in message && message.method === "ui/download-file";
    if (!isDownload && new Blob([json]).size > limits.appMessageBytes)
      this.#stop(t("It sent a message that is too large."));
    else if (message) this.onmessage?.(message);
  }

  /** A script in a frame can take the focus, and with it what a person is typing. The next pong says who moved it. */
  #guardFields(signal: AbortSignal): void {
    let key = "";
    addEventListener("keydown", (event) => (key = event.key), { signal, capture: true });
    addEventListener("pointerdown", () => (key = ""), { signal, capture: true });
    const noteLeaving = ({ target }: FocusEvent): void => {
      if (key === "Tab" || !(target instanceof HTMLElement) || !target.matches("textarea, input, [contenteditable]"))
        return;
      setTimeout(() => {
        if (document.activeElement !== this.#frame) return;
        this.#left = target;
        this.#post({ forApp: "ping" });
      });
    };
    addEventListener("focusout", noteLeaving, { signal });
  }

  #notePong(): void {
    const left = this.#left;
    this.#left = undefined;
    this.#unanswered = 0;
    if (!left || this.isUsed) return;
    this.#thefts += 1;
    if (this.#thefts >= FOCUS_THEFTS) this.#stop(t("It kept taking the keyboard."));
    left.focus({ preventScroll: true });
  }
}
