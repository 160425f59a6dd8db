import { Client } from "../../protocol/client.ts";

export const client = new Client({ url: location.origin });

/** `crypto.randomUUID` does not exist on a page served over plain http. */
export function randomKey(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
