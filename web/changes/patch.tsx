import { memo, type ReactNode, useState } from "react";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import type { Hunk, Line } from "./hunks.ts";

const LINES_AT_ONCE = 2000;

const LOOKS = {
  added: { row: "bg-added", sign: "+", signColor: "text-good", mark: "bg-good/20" },
  removed: { row: "bg-removed", sign: "−", signColor: "text-bad", mark: "bg-bad/20" },
  context: { row: "", sign: "", signColor: "", mark: "" },
  note: { row: "text-soft italic", sign: "", signColor: "", mark: "" },
};

const NUMBER = "pr-2 text-right text-soft select-none";

function LineText({ line: { kind, text, changed } }: { line: Line }): ReactNode {
  if (!changed) return text.replace(/\r$/, "");
  // A carriage return shows only where it is what changed.
  return (
    <>
      {text.slice(0, changed.start)}
      <span className={`rounded-xs ${LOOKS[kind].mark}`}>
        {text.slice(changed.start, changed.end).replace(/\r$/, "␍")}
      </span>
      {text.slice(changed.end).replace(/\r$/, "")}
    </>
  );
}

function LineRow({ line }: { line: Line }): ReactNode {
  const { row, sign, signColor } = LOOKS[line.kind];
  return (
    <div className={`grid grid-cols-[var(--gutter)_var(--gutter)_2.5ch_minmax(0,1fr)] ${row}`}>
      <span className={NUMBER}>{line.oldNumber}</span>
      <span className={NUMBER}>{line.newNumber}</span>
      <span className={`text-center select-none ${signColor}`}>{sign}</span>
      <span className="pr-3 pl-[4ch] -indent-[4ch] wrap-anywhere whitespace-pre-wrap [tab-size:4]">
        <LineText line={line} />
      </span>
    </div>
  );
}

export const Patch = memo(function Patch({ hunks }: { hunks: Hunk[] }): ReactNode {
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
            <LineRow key={index} line={row} />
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
