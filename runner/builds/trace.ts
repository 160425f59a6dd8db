import type { BuildReport } from "../../protocol/build-report.ts";
import { limits } from "../../protocol/limits.ts";

type Step = { line: number; depth: number; at: number };

/** Reads what setup-prelude.sh notes before each command: its line, the status of the one before, its depth and the time. */
export class Trace {
  readonly #lines: string[];
  readonly #commands = new Map<number, BuildReport["commands"][number]>();
  #partial = "";
  #running: Step | undefined;

  constructor(script: string) {
    this.#lines = script.split("\n");
  }

  read(text: string): void {
    const notes = (this.#partial + text).split("\n");
    this.#partial = notes.pop()?.slice(-100) ?? "";
    for (const note of notes) {
      const [, line, status, depth, seconds = ""] =
        note.match(/^(\d{1,9}) (\d{1,3}) (\d+) (\d{1,11}(?:[.,]\d+)?)$/) ?? [];
      if (!line) continue;
      const step = {
        line: Number(line),
        depth: Number(depth),
        at: 1000 * Number(seconds.replace(",", ".")) || Date.now(),
      };
      // A function's call is told by its own lines.
      if (this.#running && step.depth <= this.#running.depth) this.#close(this.#running, Number(status), step.at);
      this.#running = step;
    }
  }

  /** Without a status, the script was ended from outside. */
  end(status: number | null): BuildReport["commands"] {
    if (this.#running) this.#close(this.#running, status, Date.now());
    const commands = [...this.#commands.values()].slice(-limits.reportRows);
    return commands.map((command) => ({ ...command, durationMs: Math.round(command.durationMs) }));
  }

  #close({ line: reported, at }: Step, exitCode: number | null, endedAt: number): void {
    const goesOn = (number: number): boolean => /(\\|&&|\|\|?)\s*$/.test(this.#lines[number - 1] ?? "");
    let [line, last] = [reported, reported];
    while (goesOn(line - 1)) line -= 1;
    while (goesOn(last)) last += 1;
    const command = this.#lines
      .slice(line - 1, last)
      .join("\n")
      .trim();
    if (command === "" || /^(#|(function\s+)?[\w:-]+\s*(\(\s*\))\s*\{?$|[{}]$)/.test(command)) return;
    const durationMs = (this.#commands.get(line)?.durationMs ?? 0) + Math.max(0, endedAt - at);
    this.#commands.set(line, { line, command: command.slice(0, 500), exitCode, durationMs });
  }
}
