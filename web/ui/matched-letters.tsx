import type { ReactNode } from "react";

/** Letters, with those that a fuzzy search matched in relief. The first of them is number `offset` among `indices`. */
export function matchedLetters(letters: string[], indices: number[], offset = 0): ReactNode {
  return letters.map((letter, index) => {
    const place = index + offset;
    if (!indices.includes(place)) return letter;
    return (
      <span key={place} className="font-semibold text-accent">
        {letter}
      </span>
    );
  });
}
