import type { SearchHit } from "../../protocol/search.ts";

type Excerpt = SearchHit["excerpt"];

// An excerpt is one line, cut out of a message anywhere, so no parser can read it. In each pattern the groups are marks.
const CODE = /(`{3,}[\w+#-]*).*?(?:(`{3,})|$)|(`)[^`]*(?:(`)|$)/dg;
const PROSE = [
  /(?<![\w*/])(\*{1,3})(?=[^\s*/.,)])[^*]*[^\s*/](\1)(?![\w*])/dg,
  /(~~)\S.*?(~~)/dg,
  /(!?\[)[^[\]]+(\]\((?:[^()]|\([^()]*\))*(?:\)|$))/dg,
  /(?<=^|\s)(#{1,6} )(?=[^\s\d])/dg,
  /((?:\| ?:?-{3,}:? ?)+\| ?)/dg,
];

/** The excerpt without the marks of Markdown. A pair of marks in which the search found something stays. */
export function plainExcerpt(pieces: Excerpt): Excerpt {
  const whole = pieces.map(({ text }) => text).join("");
  const isFound = pieces.flatMap(({ text, matched }) => Array.from({ length: text.length }, () => matched));
  const isMark = isFound.map(() => false);
  // What is inside code means nothing to the other patterns.
  const prose = whole.replace(CODE, (code) => "\0".repeat(code.length));

  for (const { indices } of [...whole.matchAll(CODE), ...PROSE.flatMap((pattern) => [...prose.matchAll(pattern)])]) {
    const marks = indices?.slice(1).filter((range) => range !== undefined) ?? [];
    if (marks.some((range) => isFound.slice(...range).includes(true))) continue;
    for (const range of marks) isMark.fill(true, ...range);
  }

  let position = 0;
  return pieces.map(({ text, matched }) => ({
    matched,
    text: text.replace(/./gs, (unit) => (isMark[position++] ? "" : unit)),
  }));
}
