/** Resolves with the font of code once it has loaded, or has failed to. Until then, measuring text measures a fallback. */
export async function loadCodeFont(): Promise<string> {
  const family = getComputedStyle(document.body).getPropertyValue("--font-mono");
  await document.fonts.load(`1em ${family}`).catch(console.warn);
  return family;
}
