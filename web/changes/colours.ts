import { useEffect, useState } from "react";
import type { Syntax } from "../markdown/highlight.tsx";
import type { Hunk, Line } from "./hunks.ts";

/** More than this would hold the page up for its colours. */
const COLOURED_CHARACTERS = 60_000;

export type Piece = { text: string; className?: string | undefined };
export type Colours = ReadonlyMap<Line, Piece[]>;

function flatten(parts: Syntax, className?: string): Piece[] {
  return parts.flatMap((part) => {
    if (part.type === "element") return flatten(part.children, [part.properties.className].flat().join(" "));
    return part.type === "text" ? [{ text: part.value, className }] : [];
  });
}

/** The pieces between two offsets of their joined text. */
export function slicePieces(pieces: Piece[], start: number, end: number): Piece[] {
  let offset = 0;
  return pieces.flatMap((piece) => {
    const text = piece.text.slice(Math.max(start - offset, 0), Math.max(end - offset, 0));
    offset += piece.text.length;
    return text === "" ? [] : [{ ...piece, text }];
  });
}

/** Each side of a hunk is read as one text, since a string or a comment can span lines. */
export function colourHunks(hunks: Hunk[], parse: (code: string) => Syntax): Colours {
  const sides = hunks.flatMap(({ lines }) => [
    lines.filter(({ oldNumber }) => oldNumber !== undefined),
    lines.filter(({ newNumber }) => newNumber !== undefined),
  ]);
  const colours = new Map<Line, Piece[]>();
  for (const lines of sides) {
    const rows: Piece[][] = [[]];
    for (const { text, className } of flatten(parse(lines.map((line) => line.text).join("\n")))) {
      for (const [index, part] of text.split("\n").entries()) {
        if (index > 0) rows.push([]);
        rows.at(-1)?.push({ text: part, className });
      }
    }
    for (const [index, line] of lines.entries()) colours.set(line, rows[index] ?? []);
  }
  return colours;
}

/** Nothing until the grammar has come, nor for a file that is huge or of an unknown kind. */
export function useColours(hunks: Hunk[], path: string | undefined): Colours | undefined {
  const [colours, setColours] = useState<Colours>();
  useEffect(() => {
    const language = path?.split(/[./]/).at(-1)?.toLowerCase();
    const characters = hunks.flatMap(({ lines }) => lines).reduce((sum, { text }) => sum + text.length, 0);
    if (!language || characters > COLOURED_CHARACTERS) return undefined;
    let wanted = true;
    import("../markdown/highlight.tsx")
      .then(({ parserOf }) => parserOf(language))
      .then((parse) => wanted && parse && setColours(colourHunks(hunks, parse)))
      .catch((error: unknown) => console.warn("Could not colour a diff.", error));
    return () => {
      wanted = false;
    };
  }, [hunks, path]);
  return colours;
}
