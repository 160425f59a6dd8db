import { Random } from "../random.ts";

/** Checks a property under the seeds from 1 to `count`, or under SLIPWAY_SEED alone, and names the seed that fails. */
export async function forSeeds(count: number, property: (random: Random) => void | Promise<void>): Promise<void> {
  const chosen = process.env.SLIPWAY_SEED;
  for (const seed of chosen ? chosen.split(",") : Array.from({ length: count }, (_, index) => index + 1)) {
    try {
      await property(new Random(seed));
    } catch (error) {
      if (error instanceof Error) error.message = `With SLIPWAY_SEED=${seed}: ${error.message}`;
      throw error;
    }
  }
}
