import { SlipwayError } from "./errors.ts";

const SKIPPED = /[^\S\n]*(?:#.*)?(?:\n|$)/y;
const NAME = /[^\S\n]*(?:export[^\S\n]+)?([^\s=#]+)[^\S\n]*=/y;
const QUOTED = /[^\S\n]*(?:"((?:[^"\\]|\\[\s\S])*)"|'([^']*)'|`([^`]*)`)[^\S\n]*(?:#.*)?(?:\n|$)/y;
const BARE = /([^\n]*)(?:\n|$)/y;
// Escaped, because one character beyond ASCII makes Node read the command's whole bundle more slowly.
const OPENS_QUOTE = /^["'`\u201c\u201d\u2018\u2019]/;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", '"': '"', "\\": "\\", $: "$" };

/** Reads a .env file. Nothing is expanded, and of two lines for one name the later counts. Errors quote no value. */
export function parseDotenv(file: string): Record<string, string> {
  const text = file.replace(/\r\n?/g, "\n");
  const variables = new Map<string, string>();
  let position = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    if (match) position = pattern.lastIndex;
    return match;
  };
  const unreadable = (fault: string, hint: string, at = position): SlipwayError =>
    new SlipwayError("invalid_request", `Line ${text.slice(0, at).split("\n").length} ${fault}.`, hint);

  if (text.includes("\0")) throw unreadable("has a NUL character", "Save the file as UTF-8.", text.indexOf("\0"));
  while (position < text.length) {
    if (take(SKIPPED)) continue;
    const start = position;
    const name = take(NAME)?.[1];
    if (!name) throw unreadable("is not NAME=value", "Put a value of several lines in quotes.");
    const [isQuoted, doubled, ...literal] = take(QUOTED) ?? [];
    const bare = isQuoted ? "" : (take(BARE)?.[1] ?? "").replace(/\s#.*/, "").trim();
    if (OPENS_QUOTE.test(bare))
      throw unreadable("opens a quote that does not end with its value", "Use a pair of plain quotes.", start);
    const unescaped = doubled?.replace(/\\([\s\S])/g, (whole, letter: string) => ESCAPES[letter] ?? whole);
    variables.set(name, unescaped ?? literal.find((value) => value !== undefined) ?? bare);
  }
  return Object.fromEntries(variables);
}

/** Text that `parseDotenv` reads back as these variables. */
export function writeDotenv(variables: Record<string, string>): string {
  const spell = (value: string): string =>
    OPENS_QUOTE.test(value) || /^\s|\s$|\s#|[\n\r]/.test(value)
      ? `"${value.replace(/["\\]/g, "\\$&").replaceAll("\r", "\\r")}"`
      : value;
  return Object.entries(variables)
    .map(([name, value]) => `${name}=${spell(value)}`)
    .join("\n");
}
