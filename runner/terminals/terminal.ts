import { z } from "zod";
import type { Channel } from "../../protocol/channel.ts";
import type { CommandExecParams } from "../../protocol/codex/v2/CommandExecParams.ts";
import {
  type NewTerminal,
  type Terminal,
  type TerminalExit,
  TerminalMessage,
  type TerminalNotice,
} from "../../protocol/terminals.ts";
import type { AppServer } from "../codex/app-server.ts";
import { guest } from "../sandbox/description.ts";
import { EndMark } from "./end-mark.ts";
import { deliver, TerminalOutput } from "./output.ts";

const processId = "terminal";
const Delta = z.object({ deltaBase64: z.string() });
const Result = z.object({ exitCode: z.number().int() });

const VARIABLES = {
  TERM: "xterm-256color",
  COLORTERM: "truecolor",
  CODEX_HOME: null,
};
const PROMPT = String.raw`\[\e[34m\]\w\[\e[0m\] \$ `;

export type TerminalSetup = {
  appServer: AppServer;
  description: Terminal;
  options: NewTerminal;
  onOutput(): void;
};

/** One program on a PTY. It has an app-server to itself, so that holding its output back holds up nothing else. */
export class RunningTerminal {
  /** Resolves when all of its processes are gone. */
  readonly ended: Promise<TerminalExit>;
  description: Terminal;
  readonly #appServer: AppServer;
  readonly #output = new TerminalOutput();
  readonly #exit = Promise.withResolvers<TerminalExit>();
  #size: { columns: number; rows: number };

  constructor(setup: TerminalSetup) {
    const { appServer, options, description } = setup;
    this.#appServer = appServer;
    this.description = description;
    this.#size = { columns: options.columns, rows: options.rows };
    const mark = new EndMark();
    appServer.listen((method, params) => {
      if (method !== "command/exec/outputDelta") return;
      const { output, status } = mark.sift(Buffer.from(Delta.parse(params).deltaBase64, "base64"));
      appServer.holdOutput(this.#output.print(output));
      if (status !== undefined) this.#exit.resolve({ reason: "exited", status });
      setup.onOutput();
    });
    appServer
      .callPatiently("command/exec", execution(setup, mark))
      .then((result) => this.#exit.resolve({ reason: "exited", status: Result.parse(result).exitCode }))
      .catch(() => this.stop("failed"));
    const timer = options.seconds && setTimeout(() => this.stop("timedOut"), options.seconds * 1000);
    this.ended = this.#exit.promise.then(async (exit) => {
      clearTimeout(timer);
      await appServer.kill();
      this.description = { ...description, exit };
      return exit;
    });
  }

  stop(reason: TerminalExit["reason"] = "stopped"): void {
    this.#exit.resolve({ reason, status: null });
  }

  /** Resolves when the viewer has left, or has had all of the output. */
  async attach(viewer: Channel<TerminalNotice>): Promise<void> {
    // Input to a program that has just ended is no fault.
    const tell = (call: Promise<unknown>): Promise<unknown> => call.catch(() => {});
    viewer.onBytes = (bytes) => {
      const deltaBase64 = Buffer.from(bytes).toString("base64");
      return tell(this.#appServer.callPatiently("command/exec/write", { processId, deltaBase64 }));
    };
    viewer.onMessage = (message) => {
      const { columns, rows } = TerminalMessage.parse(message);
      this.#size = { columns, rows };
      void tell(this.#appServer.callPatiently("command/exec/resize", { processId, size: { cols: columns, rows } }));
    };
    const { bytes, offset } = this.#output.replay;
    viewer.send({ type: "attached", offset, replayBytes: bytes.length, ...this.#size });
    void viewer.write(bytes);
    this.#output.attach(viewer);

    await Promise.race([this.ended, viewer.ended]);
    await deliver(viewer, new Uint8Array());
    const { exit } = this.description;
    if (exit) viewer.send({ type: "exited", exit });
  }
}

function execution({ options, description }: TerminalSetup, mark: EndMark): CommandExecParams {
  // The app-server already has what setup exported. A login shell would set it again, over the chosen variables.
  const program = options.command
    ? ["/bin/bash", "-c", options.command]
    : ["/usr/bin/env", `PS1=${options.variables.PS1 ?? PROMPT}`, "/bin/bash"];
  return {
    processId,
    command: ["/bin/bash", `${guest.scripts}/terminal.sh`, mark.token, ...program],
    cwd: description.directory,
    env: { ...VARIABLES, ...options.variables },
    tty: true,
    size: { cols: options.columns, rows: options.rows },
    sandboxPolicy: { type: "dangerFullAccess" },
    disableOutputCap: true,
    disableTimeout: true,
  };
}
