import { type Text, t } from "../language/text.ts";

// The runner words requests in English and the journal stores them so. What it words itself is recognised here,
// and test/integration/request-wording.test.ts fails if the two drift apart.

const TITLES = [
  "Run this command?",
  "Let this command reach {name}?",
  "Make these changes?",
  "Grant these permissions?",
  "Allow this?",
  "Codex has a question",
  "Codex has questions",
  "{name} asks you to open a link",
  "{name} needs your answer",
] as const satisfies Text[];

const CHOICES = [
  "Approve",
  "Approve until the task sleeps",
  "Always approve in this task: {name}",
  "Always allow {name} in this task",
  "Always deny {name} in this task",
  "Decline",
  "Decline and stop",
  "Grant for this turn",
  "Grant until the task sleeps",
  "Answer",
  "Skip",
  "Send",
  "Accept",
  "Accept until the task sleeps",
  "Always accept in this task",
  "I have done it",
] as const satisfies Text[];

const DETAILS = ["In /{name}", "It asks to write anywhere under {name}."] as const satisfies Text[];

const GRANTS = ["use the network", "read {name}", "write {name}"] as const satisfies Text[];

const DELEGATED = "From a sub-agent: {name}";
const FURTHER_GRANTS = "It may also: {name}.";

type Listed = (typeof TITLES | typeof CHOICES | typeof DETAILS | typeof GRANTS)[number];
type Wording = Listed | typeof DELEGATED | typeof FURTHER_GRANTS;

/** What stands in the blank, if `text` is this wording. */
function blankOf(wording: Wording, text: string): string | undefined {
  const [before = "", after] = wording.split("{name}");
  if (after === undefined) return text === wording ? "" : undefined;
  const fits = text.startsWith(before) && text.endsWith(after);
  return fits ? text.slice(before.length, text.length - after.length) : undefined;
}

function translated(wordings: readonly Wording[], text: string): string {
  for (const wording of wordings) {
    const name = blankOf(wording, text);
    if (name !== undefined) return t(wording, { name });
  }
  return text;
}

export function requestTitle(title: string): string {
  const own = blankOf(DELEGATED, title);
  return own === undefined ? translated(TITLES, title) : t(DELEGATED, { name: translated(TITLES, own) });
}

export function choiceLabel(label: string): string {
  return translated(CHOICES, label);
}

export function detailInWords(detail: string): string {
  return detail.replace(/.+/g, (line) => {
    const grants = blankOf(FURTHER_GRANTS, line)?.split(", ");
    if (!grants) return translated(DETAILS, line);
    return t(FURTHER_GRANTS, { name: grants.map((grant) => translated(GRANTS, grant)).join(", ") });
  });
}

export function grantsInWords(grants: string): string {
  return grants.replace(/.+/g, (line) => translated(GRANTS, line));
}
