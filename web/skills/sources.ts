import type { UseMutationResult } from "@tanstack/react-query";
import type { Extension, Source } from "../../protocol/extensions.ts";
import { useExtensionChange } from "../extensions/extensions.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";

export function useSync({ id }: Extension): UseMutationResult<unknown, Error, void> {
  const input = { team: useTeam(), extension: id };
  return useExtensionChange((signal) =>
    client.call("POST /teams/:team/extensions/:extension/sync", { ...input, signal }),
  );
}

export function originOf(source: Source): string {
  if (source.from !== "git") return source.from === "text" ? t("Written here") : t("Uploaded @source");
  return [source.url, source.path, source.ref, source.commit.slice(0, 7)].filter(Boolean).join(" · ");
}
