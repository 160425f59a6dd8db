import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import type { Configuration } from "../../protocol/configuration.ts";
import type { Viewpoint } from "../extensions/place.tsx";
import { client } from "../sync/client.ts";
import { refresh } from "../sync/queries.ts";
import { savedStores } from "../sync/saved.ts";
import { useStore } from "../sync/store.ts";
import { type Content, rebased } from "./rebase.ts";

type Draft = { content: Content; base: Configuration };

const drafts = savedStores<{ draft: Draft | null }>("configuration", { draft: null });

const isSame = (one: Content, other: Content): boolean =>
  one.toml === other.toml && one.instructions === other.instructions;

export async function refreshConfiguration(): Promise<void> {
  // This takes a sandbox, so nothing waits for it.
  void refresh("GET /teams/:team/inspection/configuration");
  await refresh(
    "GET /teams/:team/configuration",
    "GET /teams/:team/configuration/versions",
    "GET /teams/:team/environments/:environment/defaults",
  );
}

export type Editing = {
  content: Content;
  isChanged: boolean;
  /** Another version was saved since the draft began. `next` has the changes of both. */
  conflict: { base: Content; next: Content } | undefined;
  edit(change: Partial<Content>): void;
  discard(): void;
  saving: UseMutationResult<void, Error, void>;
};

/** The draft of one scope's configuration, which this browser keeps until it is saved or discarded. */
export function useEditing({ team, place }: Viewpoint, stored: Configuration): Editing {
  const store = drafts(`${team}:${place.scope}:${place.environment ?? ""}`);
  const kept = useStore(store).draft;
  const draft = kept && !isSame(kept.content, stored) ? kept : null;
  const base = draft?.base ?? stored;
  const content = draft?.content ?? { toml: stored.toml, instructions: stored.instructions };
  const conflict = base.version < stored.version ? { base, next: rebased(base, content, stored) } : undefined;

  const keep = (next: Content, from: Configuration): void =>
    store.set({ draft: isSame(next, from) ? null : { content: next, base: from } });

  const saving = useMutation({
    async mutationFn() {
      const body = { ...(conflict?.next ?? content), version: Math.max(base.version, stored.version) };
      const saved = await client
        .call("PUT /teams/:team/configuration", { team, query: place, body })
        .finally(refreshConfiguration);
      // What was typed while Codex judged it stays a draft.
      keep(rebased(content, store.get().draft?.content ?? content, saved), saved);
    },
  });

  return {
    content,
    isChanged: draft !== null,
    conflict,
    edit: (change) => keep({ ...content, ...change }, base),
    discard() {
      store.set({ draft: null });
      saving.reset();
    },
    saving,
  };
}
