/** Far above a full context window, and far below what would exhaust the runner's memory once parsed. */
const MOST_VALUES = 500_000;
const DEEPEST_NESTING = 200;

/** Parses what a sandbox or a tenant's provider sent. Gives nothing for text that is not JSON, or is too intricate. */
export function parseJson(text: string): unknown {
  try {
    return isWithinBounds(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** A limit on bytes is not enough: three bytes of `{},` become a hundred in memory. */
function isWithinBounds(text: string): boolean {
  let values = 0;
  let depth = 0;
  for (let position = 0; position < text.length; position++) {
    const character = text[position];
    if (character === '"') position = closingQuote(text, position);
    else if (character === "}" || character === "]") depth--;
    else if (character === "{" || character === "[" || character === ",") {
      if (character !== ",") depth++;
      if (++values > MOST_VALUES || depth > DEEPEST_NESTING) return false;
    }
  }
  return true;
}

function closingQuote(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
}
