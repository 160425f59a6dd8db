import { language } from "./language.ts";
import type { chinese } from "./zh/catalogue.ts";

/** The English text is the key, so a text without a translation does not compile. */
export type Text = keyof typeof chinese;

type Blanks<Of extends string> = Of extends `${string}{${infer Name}}${infer Rest}` ? Name | Blanks<Rest> : never;
type Values<Of extends string> = [Blanks<Of>] extends [never] ? [] : [Record<Blanks<Of>, string | number>];

const catalogue = language === "zh-CN" ? (await import("./zh/catalogue.ts")).chinese : undefined;

/**
 * A text in the reader's language, with its `{blanks}` filled. `one|other` gives two English forms, of which `{count}`
 * picks one. What follows ` @` tells apart texts that are the same in English, and is not shown.
 */
export function t<Of extends Text>(text: Of, ...[values]: Values<Of>): string {
  const filling: Record<string, string | number> = values ?? {};
  const [one = "", other = one] = (catalogue?.[text] ?? text.replace(/ @\w+$/, "")).split("|");
  return (filling.count === 1 ? one : other).replace(/\{(\w+)\}/g, (_, name) =>
    (filling[name] ?? "").toLocaleString(language),
  );
}
