import type { ReactNode } from "react";
import type { Snapshot } from "../../protocol/layers.ts";
import { t } from "../language/text.ts";
import { byteSize } from "../ui/quantities.ts";

/** What a build left, and so what a runner must be like to use it. */
export function SnapshotFacts({ snapshot: { base, architecture, codex, bytes } }: { snapshot: Snapshot }): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-4 gap-y-1 border-t px-3 py-2 text-xs wrap-anywhere [&_dt]:text-soft">
      <dt>{t("Snapshot")}</dt>
      <dd>
        {t("{size} compressed, for {architecture} and Codex {codex}", { size: byteSize(bytes), architecture, codex })}
      </dd>
      <dt>{t("Base")}</dt>
      <dd className="font-mono">{base}</dd>
    </dl>
  );
}
