import type { UseMutationResult, UseQueryResult } from "@tanstack/react-query";
import type { ResponseOf } from "../../protocol/api.ts";
import type { Extension, ExtensionKind, ExtensionOf } from "../../protocol/extensions.ts";
import { useChange } from "../sync/change.ts";
import { client } from "../sync/client.ts";
import { SLOW_ANSWER_MS } from "../sync/commands.ts";
import { refresh, useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useViewpoint } from "./place.tsx";

const EXTENSIONS = "GET /teams/:team/extensions";

/** All that would reach the reader's private task in the chosen environment. Later ones go over earlier ones. */
export function useExtensions(): UseQueryResult<ResponseOf<typeof EXTENSIONS>> {
  const { team, environment, isPending } = useViewpoint();
  return useRead(EXTENSIONS, { team, query: { environment: environment?.name } }, { enabled: !isPending });
}

export const ofKind = <Kind extends ExtensionKind>(all: Extension[], kind: Kind): ExtensionOf<Kind>[] =>
  all.filter((each): each is ExtensionOf<Kind> => each.kind === kind);

/** A change to extensions. What Codex finds follows by itself, since that takes a sandbox. */
export function useExtensionChange<Result>(
  send: (signal: AbortSignal) => Promise<Result>,
  onDone?: (result: Result) => void,
): UseMutationResult<Result, Error, void> {
  return useChange(
    send,
    [EXTENSIONS],
    (result) => {
      void refresh(
        "GET /teams/:team/inspection/skills",
        "GET /teams/:team/inspection/servers",
        "GET /teams/:team/inspection/hooks",
        "GET /teams/:team/environments/:environment/skills",
      );
      onDone?.(result);
    },
    SLOW_ANSWER_MS,
  );
}

export function useSwitch({ id, enabled }: Extension): UseMutationResult<Extension, Error, void> {
  const input = { team: useTeam(), extension: id, body: { enabled: !enabled } };
  return useExtensionChange((signal) => client.call("PATCH /teams/:team/extensions/:extension", { ...input, signal }));
}

export function useDeletion({ id }: Extension, onDone?: () => void): UseMutationResult<object, Error, void> {
  const input = { team: useTeam(), extension: id };
  return useExtensionChange(
    (signal) => client.call("DELETE /teams/:team/extensions/:extension", { ...input, signal }),
    onDone,
  );
}
