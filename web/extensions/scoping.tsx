import type { ReactNode } from "react";
import type { Extension } from "../../protocol/extensions.ts";
import { t } from "../language/text.ts";
import { Badge } from "../ui/status.tsx";
import { SCOPE_NAMES } from "./place.tsx";

/** The one of the same kind and name that tasks get instead. `all` is ranked, with the nearest scope last. */
export function overriderOf(all: Extension[], { id, kind, name }: Extension): Extension | undefined {
  const nearest = all.findLast((other) => other.kind === kind && other.name === name);
  return nearest?.id === id ? undefined : nearest;
}

export function ScopeBadges({ all, extension }: { all: Extension[]; extension: Extension }): ReactNode {
  const overrider = overriderOf(all, extension);
  return (
    <>
      <Badge>{SCOPE_NAMES[extension.scope]}</Badge>
      {overrider && <Badge>{t("Overridden: {scope}", { scope: SCOPE_NAMES[overrider.scope] })}</Badge>}
    </>
  );
}
