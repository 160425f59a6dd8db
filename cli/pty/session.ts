import { setTimeout as sleep } from "node:timers/promises";
import type { Bytes } from "../../protocol/channel.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { followChannel } from "../../protocol/follow-channel.ts";
import type { TerminalExit, TerminalMessage, TerminalNotice } from "../../protocol/terminals.ts";
import type { ChannelAddress } from "../connection.ts";
import { watchOutages } from "../outages.ts";
import { progress } from "../terminal.ts";
import { resetScreen, setRaw, windowSize } from "./keyboard.ts";
import { Output } from "./output.ts";

/** `unread` is the end of a reader that has seen enough, such as `head`. */
export type Ending = TerminalExit | "detached" | "unread";

type Send = (bytes: Bytes) => Promise<void>;

const CTRL_D = 0x04;
/** As a terminal sends it by default, and under the two keyboard protocols that editors and shells switch on. */
const CTRL_BRACKET = ["\x1d", "\x1b[93;5u", "\x1b[27;5;93~"];
const LINE_FEED = 0x0a;
const END_OF_INPUT_MS = 250;
const STOPPED: TerminalExit = { reason: "stopped", status: null };

/** Resolves at Ctrl-], or when the keyboard is gone. It does not wait for a program that has stopped reading. */
async function sendKeys(send: Send): Promise<void> {
  for await (const keys of process.stdin.iterator({ destroyOnReturn: false })) {
    const detach = Math.max(...CTRL_BRACKET.map((spelling) => keys.indexOf(spelling)));
    void send(detach < 0 ? keys : keys.subarray(0, detach));
    if (detach >= 0) return;
  }
}

/** Gives whether the last line is whole. */
async function sendPiped(send: Send): Promise<boolean> {
  let last = LINE_FEED;
  for await (const chunk of process.stdin) {
    await send(chunk);
    last = chunk.at(-1);
  }
  return last === LINE_FEED;
}

/** A pipe that has ended says so to every read. A Ctrl-D ends only one, and is lost if a shell changes mode just then. */
async function sendEndOfInput(send: Send): Promise<never> {
  for (;;) {
    await send(Uint8Array.of(CTRL_D));
    await sleep(END_OF_INPUT_MS);
  }
}

/** Joins this process's standard streams to a terminal, until that ends or the person leaves. */
export async function runSession(
  socket: ChannelAddress,
  { how, isShell, greeting }: { how: "opened" | "joined"; isShell: boolean; greeting: string },
): Promise<Ending> {
  const WebSocket = await socket.WebSocket;
  const { stdin, stdout } = process;
  const ending = Promise.withResolvers<Ending>();
  const output = new Output(how === "joined");
  let attached = Promise.withResolvers<void>();
  let isAttached = false;
  using outages = watchOutages(socket, ending.reject);

  const channel = followChannel<TerminalNotice, TerminalMessage>({
    ...socket,
    WebSocket,
    onBytes: (bytes) => new Promise((written) => stdout.write(output.take(bytes), written)),
    onMessage(notice) {
      if (notice.type === "exited") return ending.resolve(notice.exit);
      const missed = output.begin(notice);
      if (missed > 0) progress(`\n${missed} bytes of output were missed.`);
      setRaw(true);
      resize();
      isAttached = true;
      attached.resolve();
    },
    onStatus(connected) {
      outages.onStatus(connected);
      if (connected || !isAttached) return;
      // Meanwhile Ctrl-C leaves, and what is typed waits.
      setRaw(false);
      isAttached = false;
      attached = Promise.withResolvers();
    },
    onEnd: (problem) => (problem ? ending.reject(SlipwayError.from(problem)) : ending.resolve(STOPPED)),
  });

  function resize(): void {
    const size = windowSize();
    if (size) channel.send({ type: "resize", ...size });
  }

  const send: Send = (bytes) => attached.promise.then(() => channel.write(bytes));

  async function sendInput(): Promise<void> {
    if (stdin.isTTY) return sendKeys(send).then(() => ending.resolve("detached"));
    const isWhole = await sendPiped(send);
    // The end of a pipe must not end a shell that someone else works in.
    if (how === "joined") return;
    if (!isWhole && isShell) await send(Uint8Array.of(LINE_FEED));
    await sendEndOfInput(send);
  }

  // A script's terminal ends with the script. A person's, or someone else's, goes on.
  const left = how === "opened" && !stdin.isTTY ? STOPPED : "detached";
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  const leave = (): void => ending.resolve(left);
  for (const signal of signals) process.on(signal, leave);
  stdout.on("resize", resize);
  // The usual handler exits at once, which would leave `yes` running for a reader that has gone.
  stdout.removeAllListeners("error").on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") ending.resolve("unread");
    else if (stdout.isTTY) leave();
    else ending.reject(error);
  });
  if (stdin.isTTY) progress(greeting);
  sendInput().catch(leave);
  try {
    return await ending.promise;
  } finally {
    for (const signal of signals) process.off(signal, leave);
    channel.close();
    setRaw(false);
    resetScreen();
  }
}
