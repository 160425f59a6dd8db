import { language } from "../language/language.ts";
import { t } from "../language/text.ts";
import type { Action } from "./actions.ts";

const HEADINGS: [Action["group"], string][] = [
  ["places", t("Go to")],
  ["panels", t("Panels")],
  ["view", t("Window")],
];

/** The page's parts offer theirs in the order in which they happened to load. */
function availableThenByTitle(first: Action, second: Action): number {
  const byRefusal = Number(first.refusal !== undefined) - Number(second.refusal !== undefined);
  return byRefusal || first.title.localeCompare(second.title, language);
}

export function grouped(actions: Action[]): { name: string; actions: Action[] }[] {
  return [
    { name: t("Actions"), actions: actions.filter(({ group }) => !group).sort(availableThenByTitle) },
    ...HEADINGS.map(([id, name]) => ({ name, actions: actions.filter(({ group }) => group === id) })),
  ];
}
