import type { ReactNode } from "react";
import type { Person } from "../../protocol/values.ts";
import { t } from "../language/text.ts";

const FACES = 3;
const FACE =
  "grid size-6 place-items-center rounded-full border border-accent/50 bg-raised text-2xs font-semibold text-accent ring-2 ring-surface";

function initialsOf(name: string): string {
  const letters = name.split(/\s+/, 2).map(([first]) => first);
  return letters.join("").toUpperCase();
}

/** The colleagues who have the task open. */
export default function Presence({ others }: { others: Person[] }): ReactNode {
  const shown = others.slice(0, others.length > FACES ? FACES - 1 : FACES);
  const label = t("Also here: {names}", { names: others.map(({ name }) => name).join(", ") });
  return (
    <span role="img" aria-label={label} title={label} className="mr-1 flex -space-x-1">
      {shown.map(({ id, name }) => (
        <span key={id} className={FACE}>
          {initialsOf(name)}
        </span>
      ))}
      {shown.length < others.length && <span className={FACE}>+{others.length - shown.length}</span>}
    </span>
  );
}
