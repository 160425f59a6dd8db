import { SlipwayError } from "../../protocol/errors.ts";
import { mountsOf } from "../layers/layers.ts";
import { guest } from "../sandbox/description.ts";
import { CODEX_PATH } from "../sandbox/host-view.ts";
import { expectJob, type Job } from "../sandbox/job.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import { Mask } from "./mask.ts";
import { base64Cores, spellingsOf } from "./spellings.ts";

const SHORTEST_LINE = 8;
/** Programs wrap Base64 at 60 to 76 columns. A line break then spoils only one such piece of it. */
const BASE64_PIECE = /.{10}/g;
const EXPORTS = `${guest.home}/.slipway/exports.sh`;
const PLACES: Record<string, string> = { workspace: guest.workspace, home: guest.home, root: "" };

/** Also hides each line of a longer secret, since programs indent and prefix what they print. */
export function maskOf(secrets: Record<string, string>): Mask {
  return new Mask(
    Object.entries(secrets).flatMap(([name, value]) => {
      const lines = value.split(/\s*\n\s*/).filter((line) => line.length >= SHORTEST_LINE);
      const pieces = base64Cores(value).flatMap((core) => core.match(BASE64_PIECE) ?? []);
      return [...lines, ...pieces, ...spellingsOf(value)].map((needle): [string, string] => [
        needle,
        `[${name} hidden]`,
      ]);
    }),
  );
}

/** Matches a secret also where it has been indented or joined into one line, and Base64 that has been wrapped. */
function patternOf(secret: string): string {
  const escaped = (text: string): string[] =>
    Array.from(Buffer.from(text), (byte) => `\\x${byte.toString(16).padStart(2, "0")}`);
  const words = secret.split(/\s+/).map((word) => escaped(word).join(""));
  const wrapped = base64Cores(secret).map((core) => escaped(core).join("\\s*"));
  const exact = spellingsOf(secret).map((spelling) => escaped(spelling).join(""));
  return [...new Set([words.join("(?:\\s|\\\\[nrt ])*"), ...wrapped, ...exact])].join("|");
}

/** Fails if any of the files that would become the snapshot holds a setup secret. */
export async function refuseLeaks(
  workspace: Workspace,
  secrets: Record<string, string>,
  signal: AbortSignal,
): Promise<void> {
  const search = async (values: string[]): Promise<string[]> => {
    const input = values.map(patternOf).join("\n");
    const job: Job = {
      script: ["search.sh", CODEX_PATH],
      mounts: mountsOf(workspace.roots),
      overridesModes: true,
      input,
      signal,
    };
    const found = await expectJob(workspace.site.launcher, job, "sandbox_failed", "search the files for secrets");
    return (found.match(/.+/g) ?? []).map((file) => file.replace(/^\w+/, (root) => PLACES[root] ?? root));
  };
  if (Object.keys(secrets).length === 0 || (await search(Object.values(secrets))).length === 0) return;
  const leaks: string[] = [];
  for (const [name, value] of Object.entries(secrets)) {
    const files = (await search([value])).map((file) =>
      file === EXPORTS ? `${file} (a variable that setup exported)` : file,
    );
    if (files.length > 0) leaks.push(`${name} in ${files.join(", ")}`);
  }
  throw new SlipwayError(
    "secret_leaked",
    `Setup left a setup secret on disk, where every task could read it: ${leaks.join("; ")}.`,
    "Have the script remove it before it ends. If tasks need it, make it a network secret.",
  );
}
