import type { Problem } from "../../protocol/errors.ts";
import { dropped, Line } from "./line.ts";

/** A task's lines, by their turns. A caller can come before the turn's order does. */
export class Lines {
  #newest: { turn: number; line: Line } | undefined;

  of(turn: number): Line {
    if (this.#newest?.turn === turn) return this.#newest.line;
    const line = new Line();
    if (this.#newest && turn < this.#newest.turn) {
      line.end();
      return line;
    }
    this.end(dropped("Its turn has ended."));
    this.#newest = { turn, line };
    return line;
  }

  end(problem: Problem): void {
    this.#newest?.line.end(problem);
  }
}
