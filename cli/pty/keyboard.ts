import { spawnSync } from "node:child_process";

const MOST_CELLS = 1000;
/** Undoes what a program may have left on: the second screen, a hidden cursor, mouse and paste reports, key modes, colour. */
const PLAIN_SCREEN = "\x1b[?1047l\x1b[?25h\x1b[?1;1000;1002;1003;1004;1006;2004l\x1b>\x1b[<u\x1b[0m";

/** Nothing without a terminal, or on one that does not know its size. */
export function windowSize(): { columns: number; rows: number } | undefined {
  const { columns, rows } = process.stdout;
  return columns && rows ? { columns: Math.min(columns, MOST_CELLS), rows: Math.min(rows, MOST_CELLS) } : undefined;
}

/** While it is raw, every key goes to the other end, and output reaches the screen unchanged. */
export function setRaw(isRaw: boolean): void {
  const { stdin, stdout } = process;
  if (!stdin.isTTY || stdin.isRaw === isRaw) return;
  stdin.setRawMode(isRaw);
  // Node's raw mode still turns a line feed into a new line, which breaks the drawing of full-screen programs.
  if (isRaw && stdout.isTTY) spawnSync("stty", ["-opost"], { stdio: ["inherit", "ignore", "ignore"] });
}

export function resetScreen(): void {
  if (process.stdout.isTTY) process.stdout.write(PLAIN_SCREEN);
}
