import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { inCheckout } from "../checkout.ts";
import { type Part, parts } from "./parts.ts";

const SHARED_INPUTS = ["protocol", "package.json", "package-lock.json", "tsconfig.base.json", "cli/setup/parts.ts"];

function filesUnder(input: string): string[] {
  const stats = fs.statSync(inCheckout(input), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [input] : [];
  // protocol/codex holds types alone, which leave no trace in a bundle.
  if (input === "protocol/codex" || path.basename(input) === "node_modules") return [];
  const names = fs.readdirSync(inCheckout(input)).filter((name) => !/^\.|\.test\.tsx?$/.test(name));
  return names.sort().flatMap((name) => filesUnder(`${input}/${name}`));
}

function hashOfInputs(part: Part): string {
  const hash = createHash("sha256");
  for (const file of [...SHARED_INPUTS, ...part.inputs].flatMap(filesUnder)) {
    hash.update(`\0${file}\0`).update(fs.readFileSync(inCheckout(file)));
  }
  return hash.digest("hex");
}

/** Builds beside the old output and then swaps, so that a failed or interrupted build leaves the last good one. */
async function buildIfStale(part: Part): Promise<void> {
  const output = inCheckout("dist", part.name);
  const stamp = `${output}.inputs`;
  const hash = hashOfInputs(part);
  if (fs.existsSync(output) && fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === hash) return;

  console.error(`Building ${part.name}.`);
  const started = performance.now();
  const [next, old] = [`${output}.next`, `${output}.old`];
  for (const leftover of [next, old]) fs.rmSync(leftover, { recursive: true, force: true });
  fs.mkdirSync(next, { recursive: true });
  await part.build(next);
  fs.rmSync(stamp, { force: true });
  if (fs.existsSync(output)) fs.renameSync(output, old);
  fs.renameSync(next, output);
  fs.writeFileSync(stamp, hash);
  fs.rmSync(old, { recursive: true, force: true });
  console.error(`Built ${part.name} in ${((performance.now() - started) / 1000).toFixed(1)} s.`);
}

/** Brings the named parts of dist/ up to date, or all of them. The caller holds the set-up lock. */
export async function build(names: string[]): Promise<void> {
  const known = parts.map((part) => part.name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown)
    throw new SlipwayError("not_found", `There is no part "${unknown}".`, `Name ${known.join(", ")} or none.`);

  const failures: string[] = [];
  const chosen = parts.filter((part) => names.length === 0 || names.includes(part.name));
  await Promise.all(
    chosen.map((part) =>
      buildIfStale(part).catch((error) => failures.push(`Building ${part.name} failed.\n${messageOf(error).trim()}`)),
    ),
  );
  if (failures.length > 0) throw new SlipwayError("internal", failures.join("\n\n"), "Fix that, and run this again.");
}
