import type { Tip } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";

/** Runs `git ls-remote` with options and patterns, and gives its output. */
export type ListRemote = (options: string[], ...patterns: string[]) => Promise<string>;

const HEADS = /^(\w+)\trefs\/heads\/(.+)$/gm;

function branchesIn(listing: string): Tip[] {
  return [...listing.matchAll(HEADS)].map(([, commit = "", branch = ""]) => ({ branch, commit }));
}

/** Asks a remote where a branch is now; for null, its default branch. */
export async function findTip(url: string, branch: string | null, list: ListRemote): Promise<Tip> {
  if (branch !== null) {
    const branches = branchesIn(await list(["--heads"]));
    const tip = branches.find((candidate) => candidate.branch === branch);
    if (tip) return tip;
    throw new SlipwayError(
      "branch_unknown",
      `The repository ${url} has no branch named "${branch}".`,
      `Start a new task on one that it has${examples(branches)}.`,
    );
  }

  const head = await list(["--symref"], "HEAD");
  const name = head.match(/^ref: refs\/heads\/(.+)\tHEAD$/m)?.[1];
  const commit = head.match(/^(\w+)\tHEAD$/m)?.[1];
  if (name && commit) return { branch: name, commit };

  // HEAD is detached, or names a branch that was never pushed.
  const branches = branchesIn(await list(["--heads"]));
  if (branches.length === 0 && !commit) return { branch: "main", commit: null };
  const usual = branches.filter((candidate) => ["main", "master"].includes(candidate.branch));
  const [only] = [branches, usual].find((candidates) => candidates.length === 1) ?? [];
  if (only) return only;
  throw new SlipwayError(
    "branch_unknown",
    `The repository ${url} does not say which branch is its default.`,
    `Point its HEAD at a branch${examples(branches)}.`,
  );
}

function examples(branches: Tip[]): string {
  const names = branches.slice(0, 5).map(({ branch }) => branch);
  return names.length > 0 ? `, such as ${names.join(", ")}` : "";
}
