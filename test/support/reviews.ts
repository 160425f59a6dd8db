import { type Step, say } from "../../runner/scripted/steps.ts";

export type Scripted = { title: string; path: string; line: number; body?: string };

/** A reviewer's answer, in the form that Codex asks it for. */
export function findings(explanation: string, ...found: Scripted[]): Step {
  const listed = found.map(({ title, path, line, body = "It matters." }) => ({
    title,
    body,
    confidence_score: 0.9,
    priority: Number(title.match(/^\[P(\d)/)?.[1]),
    code_location: { absolute_file_path: `/workspace/app/${path}`, line_range: { start: line, end: line } },
  }));
  const verdict = { overall_correctness: "patch is incorrect", overall_confidence_score: 0.8 };
  return say(JSON.stringify({ findings: listed, overall_explanation: explanation, ...verdict }));
}
