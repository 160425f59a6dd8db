import { memo, type ReactNode, useState } from "react";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import { type Piece, slicePieces, useColours } from "./colours.ts";
import type { Hunk, Line } from "./hunks.ts";

const LINES_AT_ONCE = 2000;

const LOOKS = {
  added: { row: "bg-added", sign: "+", signColor: "text-good", mark: "bg-good/20" },
  removed: { row: "bg-removed", sign: "−", signColor: "text-bad", mark: "bg-bad/20" },
  context: { row: "", sign: "", signColor: "", mark: "" },
  note: { row: "text-soft italic", sign: "", signColor: "", mark: "" },
};

const NUMBER = "pr-2 text-right text-soft select-none";

type LineProps = { line: Line; pieces: Piece[] | undefined };

function LineText({ line: { kind, text, changed }, pieces = [{ text }] }: LineProps): ReactNode {
  // A carriage return shows only where it is what changed.
  const end = text.replace(/\r$/, "").length;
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
  if (!changed) return coloured(0, end);
  return (
    <>
      {coloured(0, changed.start)}
      <span className={`rounded-xs ${LOOKS[kind].mark}`}>
        {text.slice(changed.start, changed.end).replace(/\r$/, "␍")}
      </span>
      {coloured(changed.end, end)}
    </>
  );
}

function LineRow({ line, pieces }: LineProps): ReactNode {
  const { row, sign, signColor } = LOOKS[line.kind];
  return (
    <div className={`grid grid-cols-[var(--gutter)_var(--gutter)_2.5ch_minmax(0,1fr)] ${row}`}>
      <span className={NUMBER}>{line.oldNumber}</span>
      <span className={NUMBER}>{line.newNumber}</span>
      <span className={`text-center select-none ${signColor}`}>{sign}</span>
      <span className="pr-3 pl-[4ch] -indent-[4ch] wrap-anywhere whitespace-pre-wrap [tab-size:4]">
        <LineText line={line} pieces={pieces} />
      </span>
    </div>
  );
}

/** With a `path`, the code is coloured by its ending. */
export const Patch = memo(function Patch({ hunks, path }: { hunks: Hunk[]; path?: string }): ReactNode {
  const colours = useColours(hunks, path);
  const [shown, setShown] = useState(LINES_AT_ONCE);
  const rows = hunks.flatMap(({ header, lines }) => (header ? [header, ...lines] : lines));
  const highest = hunks
    .at(-1)
    ?.lines.reduce((most, line) => Math.max(most, line.oldNumber ?? 0, line.newNumber ?? 0), 10);
  const gutter: Record<string, string> = { "--gutter": `calc(${String(highest).length}ch + 1rem)` };
  return (
    <div>
      <div className="font-mono text-xs/5" style={gutter}>
        {rows.slice(0, shown).map((row, index) =>
          typeof row === "string" ? (
            <div key={row} className="truncate bg-accent/6 px-3 py-0.5 text-soft select-none">
              {row}
            </div>
          ) : (
            // biome-ignore lint/suspicious/noArrayIndexKey: a line has no identity but its place
            <LineRow key={index} line={row} pieces={colours?.get(row)} />
          ),
        )}
      </div>
      {rows.length > shown && (
        <Button look="quiet" className="w-full" onClick={() => setShown(shown + LINES_AT_ONCE)}>
          {t("Show more ({count} line left)|Show more ({count} lines left)", { count: rows.length - shown })}
        </Button>
      )}
    </div>
  );
});
