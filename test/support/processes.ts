import { type ChildProcessWithoutNullStreams, type SpawnOptionsWithoutStdio, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import { Readable } from "node:stream";

export type Outcome = { status: number | null; signal: NodeJS.Signals | null; stdout: string; stderr: string };

/** All of standard input at once, or a stream that keeps it open. */
export type Input = string | Uint8Array | Readable;

/** A running program whose output is kept. */
export class Program {
  readonly child: ChildProcessWithoutNullStreams;
  /** Settles once the program has ended and nothing holds its output open. */
  readonly outcome: Promise<Outcome>;
  readonly #chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #ended = false;

  constructor(command: string, args: string[], options: SpawnOptionsWithoutStdio & { input?: Input }) {
    this.child = spawn(command, args, options);
    this.child.stdin.on("error", () => {});
    if (options.input instanceof Readable) options.input.pipe(this.child.stdin);
    else this.child.stdin.end(options.input);
    for (const name of ["stdout", "stderr"] as const) {
      this.child[name].on("data", (chunk: Buffer) => {
        this.#chunks[name].push(chunk);
        this.#changes.emit("change");
      });
    }
    this.outcome = once(this.child, "close").then(([status, signal]) => {
      this.#ended = true;
      this.#changes.emit("change");
      return { status, signal, stdout: this.stdout, stderr: this.stderr };
    });
  }

  get pid(): number {
    if (this.child.pid === undefined) throw new Error(`${this.child.spawnfile} did not start.`);
    return this.child.pid;
  }

  get ended(): boolean {
    return this.#ended;
  }

  get stdoutBytes(): Buffer {
    return Buffer.concat(this.#chunks.stdout);
  }

  get stdout(): string {
    return this.stdoutBytes.toString();
  }

  get stderr(): string {
    return Buffer.concat(this.#chunks.stderr).toString();
  }

  /** Waits until either stream matches, and gives the first group or else the whole match. */
  async printed(pattern: RegExp): Promise<string> {
    for (;;) {
      const match = this.stdout.match(pattern) ?? this.stderr.match(pattern);
      if (match) return match[1] ?? match[0];
      if (this.#ended) throw new Error(`The program ended without printing ${pattern}:\n${this.stdout}${this.stderr}`);
      await once(this.#changes, "change");
    }
  }
}

export type ProcessEntry = { pid: number; parent: number; command: string };

/** Nothing for a process that has ended, whether or not its parent has collected it. */
function entryOf(pid: number): ProcessEntry | undefined {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, "utf8");
    const [state, parent] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const command = fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
    return state === "Z" ? undefined : { pid, parent: Number(parent), command };
  } catch {
    return undefined;
  }
}

export function isAlive({ pid }: { pid: number }): boolean {
  return entryOf(pid) !== undefined;
}

/** Every living process below `ancestor`, sandboxed or not. */
export function descendantsOf(ancestor: number): ProcessEntry[] {
  const all = fs.readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && entryOf(Number(name))) || []);
  const children = Map.groupBy(all, (entry) => entry.parent);
  const below = (pid: number): ProcessEntry[] =>
    (children.get(pid) ?? []).flatMap((child) => [child, ...below(child.pid)]);
  return below(ancestor);
}

/** Sends a signal to a process that may have ended meanwhile. */
export function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (isAlive({ pid })) throw error;
  }
}
