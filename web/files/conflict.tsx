import { TriangleAlert } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { parseHunks } from "../changes/hunks.ts";
import { Patch } from "../changes/patch.tsx";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import type { Draft } from "./drafts.ts";
import type { Editing } from "./editing.ts";
import { merge, patchBetween } from "./line-diff.ts";
import { editable } from "./line-endings.ts";

export function Notice({ children, action }: { children: string; action?: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-10 shrink-0 items-center gap-2 border-b border-warn/25 bg-warn/5 py-1 pr-2 pl-3">
      <TriangleAlert className="text-warn" />
      <p role="status" className="flex-1">
        {children}
      </p>
      {action}
    </div>
  );
}

export function whatHappened({ isGone, stored }: Editing): string {
  if (isGone) return t("This file was deleted while you were editing it.");
  return stored ? t("This file changed while you were editing it.") : t("This file is no longer text.");
}

type ConflictProps = { editing: Editing; draft: Draft; readOnly: string | undefined; onClose(): void };

/** What saving would do to the file as it now is, and the ways on. */
export function Conflict({ editing, draft, readOnly, onClose }: ConflictProps): ReactNode {
  const { stored, isGone, rebase, saving, discard } = editing;
  const { hunks, merged } = useMemo(() => {
    const theirs = editable(stored?.text ?? "");
    return {
      hunks: parseHunks(patchBetween(theirs, draft.text)),
      merged: stored && merge(editable(draft.base), draft.text, theirs),
    };
  }, [stored, draft]);
  const collision = merged === undefined ? t("Both changed the same lines, so they cannot be merged.") : undefined;

  function choose(way: () => unknown): () => void {
    return () => {
      way();
      onClose();
    };
  }

  return (
    <section aria-label={t("Conflict")} className="flex min-h-0 flex-1 flex-col">
      <div role="alert" className="shrink-0 border-b border-warn/25 bg-warn/5 p-3">
        <p className="font-medium">{whatHappened(editing)}</p>
        <p className="mt-0.5 text-soft">
          {t("Your edits are kept, and not saved. Lines with − are only on disk; lines with + are only in yours.")}{" "}
          {stored && collision}
        </p>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div tabIndex={0} className="min-h-0 flex-1 overflow-y-auto">
        <Patch hunks={hunks} />
      </div>
      <div className="grid shrink-0 grid-cols-2 gap-2 border-t p-2">
        {stored && (
          <Button look="primary" refusal={collision} onClick={choose(() => merged !== undefined && rebase(merged))}>
            {t("Merge both")}
          </Button>
        )}
        {(stored || isGone) && (
          <Button refusal={readOnly} onClick={choose(() => saving.mutate(rebase(draft.text)))}>
            {isGone ? t("Save it again") : t("Overwrite with mine")}
          </Button>
        )}
        <Button onClick={choose(discard)}>{t("Discard mine")}</Button>
        <Button onClick={onClose}>{t("Keep editing")}</Button>
      </div>
    </section>
  );
}
