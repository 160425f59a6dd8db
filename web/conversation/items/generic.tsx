import { Puzzle } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { type ItemProps, Step } from "./item.tsx";

const BOOKKEEPING = new Set(["type", "id", "startedAtMs", "completedAtMs"]);

/** `contextCompaction` reads "Context compaction". */
function inWords(name: string): string {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Nested values become one line for each leaf. */
function leaves(name: string, value: unknown): [string, string][] {
  if (value === null || value === undefined || value === "") return [];
  if (typeof value !== "object") return [[name, String(value)]];
  return Object.entries(value).flatMap(([key, inner]) => {
    const part = Array.isArray(value) ? String(Number(key) + 1) : inWords(key);
    return leaves(name ? `${name} › ${part}` : part, inner);
  });
}

export function Fields({ values }: { values: object }): ReactNode {
  return (
    <dl className="grid grid-cols-[fit-content(40%)_1fr] gap-x-4 gap-y-1 rounded-lg border bg-sunken px-3 py-2 text-xs wrap-anywhere empty:hidden">
      {leaves("", values).map(([name, value]) => (
        <Fragment key={name}>
          <dt className="text-soft">{name}</dt>
          <dd className="font-mono whitespace-pre-wrap text-ink">{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

/** Any item without a view of its own, such as one that a newer Codex adds. */
export function GenericItem({ item, state, text, cut }: ItemProps): ReactNode {
  const values = Object.fromEntries(Object.entries({ text, ...item }).filter(([name]) => !BOOKKEEPING.has(name)));
  const hasDetail = cut || leaves("", values).length > 0;
  return (
    <Step icon={Puzzle} state={state} title={inWords(item.type)}>
      {hasDetail && (
        <>
          <Fields values={values} />
          {cut}
        </>
      )}
    </Step>
  );
}
