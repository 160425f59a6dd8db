/** A page served over plain http has only this older way. */
function copyByCommand(text: string): boolean {
  const listening = new AbortController();
  const options = { signal: listening.signal };
  function fill(event: ClipboardEvent): void {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  }
  // Without this, Safari refuses to copy while nothing is selected.
  document.addEventListener("beforecopy", (event) => event.preventDefault(), options);
  document.addEventListener("copy", fill, options);
  const copied = document.execCommand("copy");
  listening.abort();
  return copied;
}

/**
 * Says whether the browser allowed it. Call it straight from a click or a key, and pass a text that is still on its way
 * as a promise: Safari allows no write after an `await`.
 */
export async function copy(text: string | Promise<string>): Promise<boolean> {
  if (!navigator.clipboard) return copyByCommand(typeof text === "string" ? text : await text);
  const blobOf = async (): Promise<Blob> => new Blob([await text], { type: "text/plain" });
  try {
    if (typeof text === "string") await navigator.clipboard.writeText(text);
    else await navigator.clipboard.write([new ClipboardItem({ "text/plain": blobOf() })]);
    return true;
  } catch {
    return copyByCommand(await text);
  }
}
