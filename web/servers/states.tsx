import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import type { FoundServer } from "../../protocol/inspection.ts";
import { t } from "../language/text.ts";
import { type Status, StatusText } from "../ui/status.tsx";

const POLL_MS = 1000;

export type Standing = Pick<FoundServer, "state" | "reason">;

const STATES: Record<FoundServer["state"], Status> = {
  ready: { tone: "good", label: t("Ready @server") },
  starting: { tone: "active", label: t("Starting @server") },
  notStarted: { tone: "stopped", label: t("Not started @server") },
  unreachable: { tone: "bad", label: t("Unreachable @server") },
  notAuthorised: { tone: "attention", label: t("Not authorised") },
  toolsUnavailable: { tone: "attention", label: t("Tools unavailable") },
};

export const SOURCE_NAMES: Partial<Record<FoundServer["source"], string>> = {
  plugin: t("Plugin"),
  repository: t("Repository"),
};

export function ServerState({ state, reason, advice }: Standing & { advice?: string | undefined }): ReactNode {
  return (
    <div className="min-w-0 wrap-anywhere">
      <StatusText {...STATES[state]} />
      {reason && <p className="text-xs text-soft">{reason}</p>}
      {advice && <p className="text-xs">{advice}</p>}
    </div>
  );
}

/** Asks again for as long as a server is starting. */
export function useWhileStarting({
  data,
  isFetching,
  isError,
  refetch,
}: UseQueryResult<{ servers: Standing[] }>): void {
  const waits = !isFetching && !isError && data?.servers.some(({ state }) => state === "starting");
  useEffect(() => {
    if (!waits) return;
    const timer = setTimeout(() => void refetch(), POLL_MS);
    return () => clearTimeout(timer);
  }, [waits, refetch]);
}
