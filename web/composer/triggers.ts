export type MenuKind = "files" | "skills" | "commands" | "model" | "effort" | "permissions";

/** An open menu, and the stretch of the text that a choice replaces. */
export type Trigger = {
  kind: MenuKind;
  start: number;
  end: number;
  query: string;
  /** Opened by a button or a command, so no sign stands before the query. */
  summoned?: boolean;
};

/** A sign counts at the start of a word. Chinese and Japanese put no space there. */
const WORD_START = String.raw`(?<=^|[\s(\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}，。、：；（])`;

/** Each ends at the caret. They leave alone me@example.com, $5, $HOME, $(date) and /usr/bin. */
const SIGNS: [MenuKind, RegExp][] = [
  ["files", new RegExp(`${WORD_START}@([^\\s@]*)$`, "u")],
  ["skills", new RegExp(`${WORD_START}\\$((?:[\\p{Ll}\\p{Lo}][\\p{L}\\d_:-]*)?)$`, "u")],
  ["commands", /^\/([\p{L}-]*)$/u],
];

/** No query is longer, and a long draft costs a keystroke no more than a short one. */
const LOOK_BACK = 200;

function typedTrigger(text: string, caret: number): Trigger | undefined {
  const from = Math.max(0, caret - LOOK_BACK);
  const before = (from > 0 ? "…" : "") + text.slice(from, caret);
  for (const [kind, pattern] of SIGNS) {
    const [whole, query = ""] = pattern.exec(before) ?? [];
    if (whole) return { kind, start: caret - whole.length, end: caret, query };
  }
  // What follows a command's name can be of any length.
  const hasArgument = /^\/[a-z]+\s/.test(text.slice(0, Math.min(caret, LOOK_BACK)));
  return hasArgument ? { kind: "commands", start: 0, end: caret, query: text.slice(1, caret) } : undefined;
}

/** The menu that belongs to the text before the caret. One that was summoned lasts until the word ends. */
export function triggerAt(text: string, caret: number, open?: Trigger): Trigger | undefined {
  const typed = typedTrigger(text, caret);
  if (!open?.summoned || caret < open.start || (typed && typed.start >= open.start)) return typed;
  const query = text.slice(open.start, caret);
  return /\s/.test(query) || query.length > LOOK_BACK ? undefined : { ...open, end: caret, query };
}

/** Takes a mention out of a text with the space after it, but not where it only begins a longer one. */
export function withoutMention(text: string, mention: string): string {
  const literal = mention.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return text.replace(new RegExp(`${literal}(?![\\w/-]|\\.\\w) ?`, "g"), "");
}
