import { base64url } from "jose";

/** A secret of the Worker may list several keys, the newest first. That one is used, and all are accepted. */
export function keyRing(list: string): { newest: Uint8Array; all: Uint8Array[] } {
  const all = list.split(",").map((key) => base64url.decode(key.trim()));
  return { newest: all[0] ?? new Uint8Array(), all };
}
