export type Claim = { work: string; needs: string | null; holder: string | null };

export type Placement = {
  /** Work and the runner that gets it. */
  grants: Map<string, string>;
  /** Work that goes on waiting, and why. */
  waits: Map<string, string>;
  /** Runners, and how many places the line wants from each. */
  shortages: Map<string, number>;
};

/** Past this place, a reason does not change with every step of the line. */
const EXACT_PLACES = 20;

/** Grants waiting claims in order of arrival, each to the roomiest runner that can do it. */
export function place(claims: readonly Claim[], capacities: ReadonlyMap<string, number>): Placement {
  const room = new Map(capacities);
  const take = (runner: string): void => void room.set(runner, (room.get(runner) ?? 0) - 1);
  for (const { holder } of claims) if (holder !== null && room.has(holder)) take(holder);

  const placement: Placement = { grants: new Map(), waits: new Map(), shortages: new Map() };
  for (const { work, needs } of claims.filter((claim) => claim.holder === null)) {
    const [best] = [...room].filter(([runner]) => needs === null || needs === runner).sort(([, a], [, b]) => b - a);
    if (!best) {
      placement.waits.set(
        work,
        needs === null ? "No runner is connected." : "The runner that has its files is not connected.",
      );
      continue;
    }
    const [runner, free] = best;
    take(runner);
    if (free > 0) {
      placement.grants.set(work, runner);
      continue;
    }
    const position = (placement.shortages.get(runner) ?? 0) + 1;
    placement.shortages.set(runner, position);
    const where =
      position > EXACT_PLACES ? `More than ${EXACT_PLACES} are ahead in line.` : `Number ${position} in line.`;
    placement.waits.set(work, `The runner is full. ${where}`);
  }
  return placement;
}
