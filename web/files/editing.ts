import { type UseMutationResult, type UseQueryResult, useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { problemOf } from "../../protocol/errors.ts";
import type { FileContent } from "../../protocol/files.ts";
import { withDeadline } from "../sync/commands.ts";
import { useStore } from "../sync/store.ts";
import { contentQuery, type Disk, rereadPaths, writeText } from "./disk.ts";
import { type Draft, draftOf } from "./drafts.ts";
import { editable, withEndingsOf } from "./line-endings.ts";

export type Editing = {
  query: UseQueryResult<FileContent>;
  /** What the disk holds, if that is text. */
  stored: Extract<FileContent, { kind: "text" }> | undefined;
  isGone: boolean;
  draft: Draft | undefined;
  /** What the editor shows: the draft, or else the disk. */
  text: string | undefined;
  /** The disk no longer holds what the draft began from. */
  isBehind: boolean;
  saving: UseMutationResult<void, Error, Draft>;
  edit(text: string): void;
  /** Makes `text` a draft of what the disk now holds, so that saving it replaces that. */
  rebase(text: string): Draft;
  discard(): void;
};

/** One file, and the unsaved edits to it. */
export function useEditing(disk: Disk, path: string): Editing {
  const query = useQuery(contentQuery(disk, path));
  const store = draftOf(disk.task, path);
  const draft = useStore(store);
  const isGone = problemOf(query.error).code === "not_found";
  const stored = !isGone && query.data?.kind === "text" ? query.data : undefined;
  const storedText = useMemo(() => stored && editable(stored.text), [stored]);

  const saving = useMutation({
    async mutationFn({ text, base, version }: Draft) {
      const exact = withEndingsOf(base, text);
      const saved = await withDeadline((signal) => writeText(disk, path, exact, { version, signal }));
      // The person may have typed on meanwhile.
      const typed = store.get()?.text ?? text;
      store.set(typed === text ? undefined : { text: typed, base: exact, version: saved.version });
    },
    async onError(error) {
      if (problemOf(error).code === "file_conflict") await rereadPaths(disk, [path]);
    },
  });

  // Edits that were undone, or whose save went through although its answer was lost, are no draft.
  const isSpent = draft !== undefined && draft.text === storedText && !saving.isPending;
  useEffect(() => {
    if (isSpent) store.set(undefined);
  }, [isSpent, store]);

  function rebase(text: string): Draft {
    const rebased = { text, base: stored?.text ?? draft?.base ?? "", version: stored?.version };
    store.set(rebased);
    return rebased;
  }

  function edit(text: string): void {
    const begun = store.get();
    if (begun) store.set({ ...begun, text });
    else rebase(text);
  }

  function discard(): void {
    store.set(undefined);
    saving.reset();
  }

  const isKnown = isGone || (query.data !== undefined && query.isFetchedAfterMount);
  const isBehind = draft !== undefined && isKnown && draft.version !== stored?.version && !saving.isPending && !isSpent;
  return { query, stored, isGone, draft, text: draft?.text ?? storedText, isBehind, saving, edit, rebase, discard };
}
