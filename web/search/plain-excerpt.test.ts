import { expect, test } from "vitest";
import { plainExcerpt } from "./plain-excerpt.ts";

/** What the search found stands between « and ». */
function shown(excerpt: string): string {
  const pieces = excerpt.split(/[«»]/).map((text, index) => ({ text, matched: index % 2 === 1 }));
  return plainExcerpt(pieces)
    .map(({ text, matched }) => (matched ? `«${text}»` : text))
    .join("");
}

test.each([
  [
    "## Result I fixed **the «cache»** in `parse«Cache»`, *twice*.",
    "Result I fixed the «cache» in parse«Cache», twice.",
  ],
  ["See [the «docs»](https://example.com/a_(b)) and ~~this~~", "See the «docs» and this"],
  ["Run ```sh # «list» ls **a** ``` now", "Run  # «list» ls **a**  now"],
  ["| Year | Days | | --- | :---: | | «2028» | 366 |", "| Year | Days | | «2028» | 366 |"],
  ["😀 **注意：**«缓存» and `cut of…", "😀 注意：«缓存» and cut of…"],
])("%s loses its marks and keeps its hits", (excerpt, plain) => {
  expect(shown(excerpt)).toBe(plain);
});

test.each([
  "See [the docs](https://«example».com)",
  "Use «**»bold** there",
  "«a» * b * c, 2**8 and 2**9, __init__, src/**/*.ts, *.ts or *.js, C# and # 5",
])("%s stays as it is", (excerpt) => {
  expect(shown(excerpt)).toBe(excerpt);
});
