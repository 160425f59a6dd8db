import type { ReactNode } from "react";
import { Input } from "../ui/field.tsx";

/** Whether each word that is sought stands in one of the texts. */
export function matches(sought: string, texts: (string | null | undefined)[]): boolean {
  const all = texts.join("\n").toLowerCase();
  return sought
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}

type FinderProps = { label: string; value: string; onValue(value: string): void };

export function Finder({ label, value, onValue }: FinderProps): ReactNode {
  return (
    <Input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={(event) => onValue(event.target.value)}
    />
  );
}
