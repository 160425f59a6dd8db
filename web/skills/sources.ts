import type { UseMutationResult } from "@tanstack/react-query";
import type { Extension, Source } from "../../protocol/extensions.ts";
import { useExtensionChange } from "../extensions/extensions.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";

const FETCH_MS = 120_000;

/** A change that may wait for Git or an upload, and so outlasts the usual deadline. */
export function useFetching(
  send: (signal: AbortSignal) => Promise<unknown>,
  onDone?: () => void,
): UseMutationResult<unknown, Error, void> {
  return useExtensionChange(() => send(AbortSignal.timeout(FETCH_MS)), onDone);
}

export function useSync({ id }: Extension): UseMutationResult<unknown, Error, void> {
  const input = { team: useTeam(), extension: id };
  return useFetching((signal) => client.call("POST /teams/:team/extensions/:extension/sync", { ...input, signal }));
}

export function originOf(source: Source): string {
  if (source.from !== "git") return source.from === "text" ? t("Written here") : t("Uploaded @source");
  return [source.url, source.path, source.ref, source.commit.slice(0, 7)].filter(Boolean).join(" · ");
}
