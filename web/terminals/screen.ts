import { FitAddon } from "@xterm/addon-fit";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import type { Bytes } from "../../protocol/channel.ts";
import type { Problem } from "../../protocol/errors.ts";
import { type ChannelFollower, followChannel } from "../../protocol/follow-channel.ts";
import type { TerminalMessage, TerminalNotice } from "../../protocol/terminals.ts";
import { t } from "../language/text.ts";
import { watchSocket } from "../sync/sockets.ts";
import { createStore } from "../sync/store.ts";
import { copy } from "../ui/clipboard.ts";
import { loadCodeFont } from "../ui/code-font.ts";
import { allowSpanStyles, withStyleSheets } from "../ui/library-styles.ts";
import { arrowSequence, withControl } from "./keys.ts";
import { currentTheme, onThemeChange } from "./theme.ts";

const FONT_PX = 12;
const SCROLLBACK_LINES = 10_000;
const fontFamily = await loadCodeFont();

allowSpanStyles();
Terminal.strings.promptLabel = t("Terminal input");

export type Connection = { state: "connecting" | "live" | "lost" } | { state: "ended"; problem: Problem | undefined };

/** xterm, attached to one terminal of a task. */
export class Screen {
  readonly connection = createStore<Connection>({ state: "connecting" });
  /** The key row's Ctrl, which holds for the next key. */
  readonly holdsControl = createStore(false);
  readonly #terminal = new Terminal({
    fontFamily,
    fontSize: FONT_PX,
    lineHeight: 1.2,
    scrollback: SCROLLBACK_LINES,
    minimumContrastRatio: 4.5,
    theme: currentTheme(),
  });
  readonly #fit = new FitAddon();
  readonly #channel: ChannelFollower<TerminalMessage>;
  readonly #closing = new AbortController();
  #replayLeft = 0;
  #isReplaying = false;
  /** What was typed before the first connection. */
  #typedAhead = "";

  constructor(host: HTMLElement, url: string, onLeave: () => void) {
    const terminal = this.#terminal;
    const { signal } = this.#closing;
    terminal.loadAddon(this.#fit);
    terminal.loadAddon(new WebLinksAddon());
    withStyleSheets(() => terminal.open(host));
    terminal.textarea?.setAttribute("aria-description", t("Press Shift+Esc to leave the terminal."));
    terminal.attachCustomKeyEventHandler((event) => this.#isForProgram(event, onLeave));
    terminal.onData((data) => this.#send(data));
    terminal.onBinary((data) => this.#channel.write(Uint8Array.from(data, (byte) => byte.charCodeAt(0))));
    onThemeChange(() => Object.assign(terminal.options, { theme: currentTheme() }), signal);
    this.#scrollByTouch(host, signal);

    this.#channel = followChannel<TerminalNotice, TerminalMessage>({
      url,
      onMessage: (notice) => notice.type === "attached" && this.#beginReplay(notice),
      onBytes: (bytes) => this.#show(bytes),
      onStatus: (connected) => connected || this.connection.set({ state: "lost" }),
      onEnd: (problem) => this.connection.set({ state: "ended", problem }),
    });
    signal.addEventListener("abort", watchSocket(this.#channel));

    const observer = new ResizeObserver(() => this.#resize());
    observer.observe(host);
    signal.addEventListener("abort", () => observer.disconnect());
    // Of several devices, the one in use sets the size.
    host.addEventListener("focusin", () => this.#resize(), { signal });
  }

  /** xterm parses later and in order, so each step waits its turn behind the bytes before it. */
  #beginReplay({ replayBytes, columns, rows }: Extract<TerminalNotice, { type: "attached" }>): void {
    this.#replayLeft = replayBytes;
    this.#terminal.write("", () => {
      this.#isReplaying = true;
      this.#terminal.reset();
      this.#terminal.resize(columns, rows);
    });
    if (replayBytes === 0) this.#terminal.write("", () => this.#endReplay());
  }

  #endReplay(): void {
    this.#isReplaying = false;
    this.#resize();
    if (this.connection.get().state === "ended") return;
    this.connection.set({ state: "live" });
    this.#send(this.#typedAhead);
    this.#typedAhead = "";
  }

  /** Resolves once xterm has parsed the bytes. Only then are they acknowledged, so a flood waits for this page. */
  #show(bytes: Bytes): Promise<void> {
    const replayed = Math.min(this.#replayLeft, bytes.length);
    this.#replayLeft -= replayed;
    const endsReplay = replayed > 0 && this.#replayLeft === 0;
    this.#terminal.write(bytes.subarray(0, replayed), () => endsReplay && this.#endReplay());
    return new Promise((resolve) => this.#terminal.write(bytes.subarray(replayed), resolve));
  }

  #send(data: string): void {
    // xterm's answers to queries all begin with Escape. Those in the replay were answered long ago.
    if (data === "" || (this.#isReplaying && data.startsWith("\x1b"))) return;
    const typed = this.holdsControl.get() ? withControl(data) : data;
    this.holdsControl.set(false);
    if (this.connection.get().state === "connecting") this.#typedAhead += typed;
    else void this.#channel.write(new TextEncoder().encode(typed));
  }

  #resize(): void {
    if (this.#isReplaying || !this.#terminal.element?.offsetWidth) return;
    this.#fit.fit();
    this.#channel.send({ type: "resize", columns: this.#terminal.cols, rows: this.#terminal.rows });
  }

  #isForProgram(event: KeyboardEvent, onLeave: () => void): boolean {
    const key = event.key.toLowerCase();
    const leaves = key === "escape" && event.shiftKey;
    const copies = key === "c" && event.ctrlKey && (event.shiftKey || this.#terminal.hasSelection());
    if (event.type !== "keydown" || !(leaves || copies)) return true;
    event.preventDefault();
    if (leaves) onLeave();
    else if (this.#terminal.hasSelection()) void copy(this.#terminal.getSelection());
    this.#terminal.clearSelection();
    return false;
  }

  /** xterm scrolls only by wheel. */
  #scrollByTouch(host: HTMLElement, signal: AbortSignal): void {
    let lastY = 0;
    host.addEventListener("pointerdown", ({ clientY }) => (lastY = clientY), { signal });
    const onMove = ({ pointerType, clientY }: PointerEvent): void => {
      if (pointerType !== "touch") return;
      const rowPx = host.clientHeight / this.#terminal.rows;
      const rows = Math.trunc((lastY - clientY) / rowPx);
      lastY -= rows * rowPx;
      this.#terminal.scrollLines(rows);
    };
    host.addEventListener("pointermove", onMove, { signal });
  }

  type(data: string): void {
    this.#terminal.input(data);
  }

  /** A finger has no other way to paste. */
  async paste(): Promise<void> {
    this.#terminal.paste(await navigator.clipboard.readText());
    this.focus();
  }

  typeArrow(arrow: Parameters<typeof arrowSequence>[0]): void {
    this.type(arrowSequence(arrow, this.#terminal.modes.applicationCursorKeysMode));
  }

  /** All that it holds, with wrapped lines joined again. */
  text(): string {
    this.#terminal.selectAll();
    const text = this.#terminal.getSelection().trimEnd();
    this.#terminal.clearSelection();
    return text;
  }

  setScreenReaderMode(isOn: boolean): void {
    this.#terminal.options.screenReaderMode = isOn;
  }

  focus(): void {
    this.#terminal.focus();
  }

  close(): void {
    this.#closing.abort();
    this.#terminal.dispose();
  }
}
