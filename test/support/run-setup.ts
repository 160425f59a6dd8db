import { makeScratchRoot, removeScratchRoot } from "./scratch.ts";

/** vitest's global set-up: one scratch root for the whole run. SLIPWAY_TEST_KEEP=1 leaves it there to look at. */
export default function setup(): () => void {
  const root = makeScratchRoot();
  process.env.SLIPWAY_TEST_SCRATCH = root;
  return () => (process.env.SLIPWAY_TEST_KEEP ? console.error(`Kept ${root}.`) : removeScratchRoot(root));
}
