/** A line in rounds: whoever would hold the least goes next. Among equals, and for each owner, it keeps its order. */
export function inFairOrder<Claim>(
  line: Claim[],
  ownerOf: (claim: Claim) => string,
  heldBy: (owner: string) => number,
): Claim[] {
  const next = new Map<string, number>();
  return line
    .map((claim) => {
      const owner = ownerOf(claim);
      const round = next.get(owner) ?? heldBy(owner);
      next.set(owner, round + 1);
      return { claim, round };
    })
    .sort((a, b) => a.round - b.round)
    .map(({ claim }) => claim);
}
