import type { ReactNode } from "react";
import { parseHunks } from "../changes/hunks.ts";
import { Patch } from "../changes/patch.tsx";
import { patchBetween } from "../files/line-diff.ts";
import { t } from "../language/text.ts";
import type { Content } from "./rebase.ts";

const PARTS = [
  { part: "toml", name: "config.toml", path: "config.toml" },
  { part: "instructions", name: t("Instructions"), path: "AGENTS.md" },
] as const;

export function ContentDifference({ from, to }: { from: Content; to: Content }): ReactNode {
  const changed = PARTS.filter(({ part }) => from[part] !== to[part]);
  if (changed.length === 0) return <p className="text-soft">{t("They are the same.")}</p>;
  return changed.map(({ part, name, path }) => (
    <div key={part} className="card overflow-hidden">
      <p className="border-b px-3 py-1.5 text-xs text-soft">{name}</p>
      <Patch hunks={parseHunks(patchBetween(from[part], to[part]))} path={path} />
    </div>
  ));
}
