import type { Memory } from "../../protocol/memory.ts";

// Codex writes its memory for itself. These leave out its bookkeeping, and change nothing that is in another form.

export function readableSummary(summary: string): string {
  return summary.replace(/^v\d+\n/, "").trim();
}

/** A note is named by a time, a few letters that set it apart, and its subject. */
export function readableNote({ name, text }: Memory["notes"][number]): { title: string; day?: string; text: string } {
  const [, day, subject] = /^(\d{4}-\d\d-\d\d)T[\d-]{8}-\w{4}-(.+)\.md$/.exec(name) ?? [];
  return {
    title: subject?.replace(/[-_]/g, " ") ?? name,
    day,
    text: text.replace(/^(?:(?:thread_id|updated_at|rollout_path|cwd|git_branch): .*\n)+/, ""),
  };
}
