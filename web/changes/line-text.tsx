import { Fragment, type ReactNode } from "react";
import { type Piece, slicePieces } from "./colours.ts";
import type { Line } from "./hunks.ts";
import type { Stretch } from "./words.ts";

type LineTextProps = { line: Line; pieces: Piece[] | undefined; marks: Stretch[] | undefined };

export function LineText({ line: { kind, text }, pieces = [{ text }], marks = [] }: LineTextProps): ReactNode {
  const coloured = (from: number, to: number): ReactNode =>
    slicePieces(pieces, from, to).map(({ text: part, className }, index) =>
      className ? (
        // biome-ignore lint/suspicious/noArrayIndexKey: a piece has no identity but its place
        <span key={index} className={className}>
          {part}
        </span>
      ) : (
        part
      ),
    );
  // A carriage return shows only where it is what changed.
  return (
    <>
      {marks.map(({ start, end }, index) => (
        <Fragment key={start}>
          {coloured(marks[index - 1]?.end ?? 0, start)}
          <span className={`rounded-xs ${kind === "added" ? "bg-good/20" : "bg-bad/20"}`}>
            {text.slice(start, end).replace(/\r$/, "␍")}
          </span>
        </Fragment>
      ))}
      {coloured(marks.at(-1)?.end ?? 0, text.replace(/\r$/, "").length)}
    </>
  );
}
