import type { ErrorCode } from "../../protocol/errors.ts";
import { language } from "./language.ts";
import type { chinese } from "./zh/catalogue.ts";

/** The English text is the key, so a text without a translation does not compile. */
export type Text = keyof typeof chinese;

export type Blanks<Of extends string> = Of extends `${string}{${infer Name}}${infer Rest}`
  ? Name | Blanks<Rest>
  : never;
type Values<Of extends string> = [Blanks<Of>] extends [never] ? [] : [Record<Blanks<Of>, string | number>];

// The build puts the translations where their texts stand, and leaves here only those that it cannot place.
const translation = language === "zh-CN" ? await import("./zh/catalogue.ts") : undefined;

/** The build calls this from each file that hands `t` a text through a variable. */
export function learn(translations: Partial<Record<Text, string>> | undefined): void {
  if (translation) Object.assign(translation.chinese, translations);
}

/** What kind of problem this is, for a reader whose language the server does not speak. */
export function headlineOf(code: ErrorCode): string | undefined {
  return translation?.problems[code];
}

/** The form of a text that suits `count`, with its blanks still open. */
export function wording(text: Text, count: unknown): string {
  const [one = "", other = one] = (translation?.chinese[text] ?? text.replace(/ @\w+$/, "")).split("|");
  return count === 1 ? one : other;
}

/**
 * A text in the reader's language, with its `{blanks}` filled. `one|other` gives two English forms, of which `{count}`
 * picks one. What follows ` @` tells apart texts that are the same in English, and is not shown.
 */
export function t<Of extends Text>(text: Of, ...[values]: Values<Of>): string {
  const filling: Record<string, string | number> = values ?? {};
  return wording(text, filling.count).replace(/\{(\w+)\}/g, (_, name) =>
    (filling[name] ?? "").toLocaleString(language),
  );
}
