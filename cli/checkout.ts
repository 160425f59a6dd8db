import { createRequire } from "node:module";
import path from "node:path";

const root = path.dirname(createRequire(import.meta.url).resolve("#package"));

/** A path in Slipway's own folder, from source and from a bundle alike. */
export function inCheckout(...segments: string[]): string {
  return path.join(root, ...segments);
}
