import { memo, type ReactNode, type RefCallback, useEffect, useRef, useState } from "react";
import { CheckRow } from "./check-row.tsx";
import { EntryView } from "./entry-view.tsx";
import { Checks, TurnChanges } from "./evidence.tsx";
import { Findings } from "./later.tsx";
import type { Row } from "./rows.ts";
import type { Scene } from "./scene.ts";
import { Activity, FoldLine, Footer, TurnProblem } from "./turn-parts.tsx";

/** The line beside progress lies in the margin, so a message does not move when it turns out not to be the answer. */
const RAIL =
  "text-soft before:absolute before:inset-y-0 before:-left-2 md:before:-left-3.5 before:border-l before:border-edge";
const MARK =
  "after:pointer-events-none after:absolute after:-inset-x-1.5 after:inset-y-0 after:rounded-lg after:bg-accent/6 after:ring-1 after:ring-accent/50";

const LOOKS: Partial<Record<Row["kind"], string>> = {
  step: RAIL,
  changes: "pt-2.5",
  checks: "pt-2.5",
  findings: "pt-2.5",
  problem: "pt-2.5",
  footer: "pt-1 pb-5",
  postscript: "pb-4",
  activity: "pb-5",
};

const Content = memo(function Content({ scene, row }: { scene: Scene; row: Row }): ReactNode {
  switch (row.kind) {
    case "prompt":
    case "step":
    case "result":
    case "postscript":
      return <EntryView scene={scene} position={row.position} />;
    case "fold":
      return <FoldLine scene={scene} end={row.end} steps={row.steps} open={row.open} />;
    case "changes":
      return <TurnChanges scene={scene} end={row.end} />;
    case "findings":
      return <Findings scene={scene} findings={row.end.findings ?? []} />;
    case "checks":
      return (
        <Checks>
          {row.positions.map((position, index) => (
            <EntryView key={position} scene={scene} position={position} receipt={row.end?.checks[index]} />
          ))}
          {row.end?.checks.slice(row.positions.length).map((check) => (
            <CheckRow key={check.command} check={check} />
          ))}
        </Checks>
      );
    case "problem":
      return <TurnProblem scene={scene} end={row.end} />;
    case "footer":
      return <Footer scene={scene} turn={row.turn} answer={row.answer} />;
    case "activity":
      return <Activity scene={scene} />;
  }
});

type RowProps = {
  scene: Scene;
  row: Row;
  index: number;
  /** The height of the rows before it that are not drawn. */
  gap: number;
  height: number | undefined;
  marked: boolean;
  measure: RefCallback<HTMLElement>;
  onFocus(key: string): void;
};

export const RowView = memo(function RowView(props: RowProps): ReactNode {
  const { scene, row, index, gap, height, marked, measure, onFocus } = props;
  const frame = useRef<HTMLDivElement>(null);
  const [wasLinked, setWasLinked] = useState(marked);
  if (marked && !wasLinked) setWasLinked(true);
  useEffect(() => {
    if (marked) frame.current?.focus({ preventScroll: true });
  }, [marked]);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only notes where the focus is
    <div
      ref={frame}
      tabIndex={marked ? -1 : undefined}
      aria-current={marked ? "location" : undefined}
      className="outline-none"
      style={{ marginTop: gap, height }}
      onFocus={() => onFocus(row.key)}
    >
      <div
        ref={measure}
        data-index={index}
        className={`relative flow-root ${LOOKS[row.kind] ?? ""} ${marked ? MARK : ""}`}
      >
        {/* A linked entry is drawn afresh, since the link has opened it. */}
        <Content key={String(wasLinked)} scene={scene} row={row} />
      </div>
    </div>
  );
});
