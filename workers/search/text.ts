import type { SearchHit } from "../../protocol/search.ts";
import { fold } from "../../protocol/search-text.ts";

const BEFORE_MATCH = 30;
const EXCERPT_CHARACTERS = 160;

/** The words of a query, and its phrases in quotes of the kinds that keyboards and phones type. */
export function termsOf(query: string): string[] {
  const terms = [...fold(query).matchAll(/(?<=^| )["“”]([^"“”]+)["“”](?= |$)|[^ ]+/g)];
  return [...new Set(terms.map(([word, phrase]) => phrase ?? word))];
}

/** Trigrams cannot find a word of one or two characters, as most Chinese ones are. Padded, each character is three. */
export function padded(folded: string): string {
  return folded.replace(/\P{ASCII}/gu, "\u0001$&\u0001");
}

export function excerptOf(text: string, terms: string[]): SearchHit["excerpt"] {
  const longestFirst = terms.toSorted((a, b) => b.length - a.length);
  const anyTerm = new RegExp(`(${longestFirst.map((term) => RegExp.escape(term)).join("|")})`, "iu");
  const start = text.length > EXCERPT_CHARACTERS ? Math.max(0, text.search(anyTerm) - BEFORE_MATCH) : 0;
  const end = start + EXCERPT_CHARACTERS;
  const whole = text.slice(start, end).replace(/^\p{Cs}|\p{Cs}$/gu, "");
  return `${start > 0 ? "…" : ""}${whole}${end < text.length ? "…" : ""}`
    .split(anyTerm)
    .map((piece, index) => ({ text: piece, matched: index % 2 === 1 }))
    .filter((piece) => piece.text !== "");
}
