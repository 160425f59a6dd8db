import { savedStores } from "../sync/saved.ts";

export type Language = "en" | "zh-CN";

export const languageChoice = savedStores<{ language: Language | "system" }>("language", { language: "system" })("app");

function ofBrowser(): Language {
  const known = navigator.languages.find((tag) => /^(en|zh)\b/i.test(tag));
  return known?.toLowerCase().startsWith("zh") ? "zh-CN" : "en";
}

const { language: chosen } = languageChoice.get();

/** Fixed for the life of the page, so that text can be translated anywhere, also at the top of a module. */
export const language: Language = chosen === "system" ? ofBrowser() : chosen;

/** For dates and clocks: the browser's region, where it has one for that language. */
export const locale: string =
  navigator.languages.find((tag) => /^\w\w-[A-Z]{2}$/.test(tag) && tag.startsWith(language)) ?? language;
