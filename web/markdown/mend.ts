import remend from "remend";

/** Only the last paragraph is mended: a stray mark in an earlier one stays as its writer left it. */
export function mend(text: string): string {
  const start = text.lastIndexOf("\n\n") + 1;
  if (/```|~~~/.test(text.slice(start))) return text;
  const options = { linkMode: "text-only", katex: false, htmlTags: false, images: false } as const;
  // A label whose address may follow counts as a link that is not finished.
  return text.slice(0, start) + remend(text.slice(start).replace(/(?<=\s\[[^\]\n]+)\]$/, ""), options);
}
