import { ID_LENGTH, newId } from "../protocol/ids.ts";

export async function digest(text: string): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))).toHex();
}

/** The same scope and idempotency key always name the same thing, so that two requests at once make one. */
export async function idFor(scope: string[], key: string | undefined): Promise<string> {
  return key === undefined ? newId() : (await digest(JSON.stringify([...scope, key]))).slice(0, ID_LENGTH);
}
