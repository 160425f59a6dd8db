export type Paint = { color?: string; bold?: boolean; italic?: boolean; underline?: boolean };
export type Span = Paint & { text: string };

const ESCAPE = "\\x1b";
/** A control sequence, an operating system command such as a title, or a two-character escape. The last may be cut. */
const SEQUENCE = new RegExp(
  `${ESCAPE}(?:\\[([0-?]*)[ -/]*([@-~]|$)|\\][^\\x07${ESCAPE}\\n]*(?:\\x07|${ESCAPE}\\\\)?|[ -/]*[0-~]?)`,
  "g",
);
const TO_FIRST_COLUMN = new RegExp(`${ESCAPE}\\[[01]?G`, "g");

/** The eight terminal colours, as theme colours that stay legible in light and dark. */
const PALETTE = ["soft", "bad", "good", "warn", "accent", "magenta", "cyan", "ink"];

function named(index: number): string {
  return `var(--color-${PALETTE[index % 8]})`;
}

/** A program cannot know the background, so its exact colours are drawn towards the text colour. */
function exact(channels: number[]): string {
  return `color-mix(in oklab, rgb(${channels.join(" ")}) 55%, var(--color-ink))`;
}

function indexed(index: number): string {
  if (index < 16) return named(index);
  if (index >= 232) return named(0);
  return exact([36, 6, 1].map((step) => (Math.floor((index - 16) / step) % 6) * 51));
}

/** Backgrounds are read and dropped. */
function repaint(before: Paint, parameters: string): Paint {
  let paint = { ...before };
  const codes = parameters.split(";").map(Number);
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    if (code === 0) paint = {};
    else if (code === 1 || code === 22) paint.bold = code === 1;
    else if (code === 3 || code === 23) paint.italic = code === 3;
    else if (code === 4 || code === 24) paint.underline = code === 4;
    else if (code === 39) paint.color = undefined;
    else if ((code >= 30 && code <= 37) || (code >= 90 && code <= 97)) paint.color = named(code % 10);
    else if (code === 38 || code === 48) {
      const color = codes.shift() === 5 ? indexed(codes.shift() ?? 0) : exact(codes.splice(0, 3));
      if (code === 38) paint.color = color;
    }
  }
  return paint;
}

/** A progress bar redraws its line; only the last drawing is kept. */
function lastDrawing(line: string): string {
  return line.split("\r").findLast((drawing) => drawing.replace(SEQUENCE, "") !== "") ?? line.replaceAll("\r", "");
}

/** Terminal output as coloured spans, without any of its control sequences. */
export function parseAnsi(output: string): Span[] {
  const returned = output.replace(TO_FIRST_COLUMN, "\r");
  const text = returned.includes("\r") ? returned.split("\n").map(lastDrawing).join("\n") : returned;
  const spans: Span[] = [];
  let paint: Paint = {};
  let start = 0;
  for (const match of text.matchAll(SEQUENCE)) {
    spans.push({ ...paint, text: text.slice(start, match.index) });
    if (match[2] === "m") paint = repaint(paint, match[1] ?? "");
    start = match.index + match[0].length;
  }
  spans.push({ ...paint, text: text.slice(start) });
  return spans.filter((span) => span.text !== "");
}
