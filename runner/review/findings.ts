import path from "node:path";
import { limits } from "../../protocol/limits.ts";
import { resolvePath } from "../../protocol/paths.ts";
import type { Finding } from "../../protocol/review.ts";

const HEADING = /\n*^(?:Full review comments|Review comment):$/m;
const FINDING = /^- (?:\[P([0-3])\] *)?(.*) — (.+):(\d{1,9})-(\d{1,9})$((?:\n {2}.*)*)/gm;

export type ReadReview = { summary: string; findings: Finding[] };

const shortened = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;

/** Codex hands a review over as flattened text. The gravest findings come first. */
export function readReview(text: string, repository: string): ReadReview {
  const start = text.search(HEADING);
  const all = [...text.slice(Math.max(start, 0)).matchAll(FINDING)].map(
    ([, priority, title = "", file = "", line, lastLine, body = ""]): Finding => ({
      priority: priority === undefined ? null : Number(priority),
      title: shortened(title, 400),
      body: shortened(body.replace(/\n {2}/g, "\n").trim(), limits.findingCharacters),
      path: path.relative(repository, resolvePath(repository, file)).slice(0, 4096),
      line: Number(line),
      lastLine: Number(lastLine),
    }),
  );
  if (start < 0 || all.length === 0) return { summary: text, findings: [] };
  const findings = all.toSorted((a, b) => (a.priority ?? 4) - (b.priority ?? 4)).slice(0, limits.findings);
  const leftOut =
    all.length > findings.length ? `\n\n[The ${all.length - findings.length} least grave findings are left out.]` : "";
  return { summary: text.slice(0, start) + leftOut, findings };
}
