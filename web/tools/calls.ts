import type { UseQueryResult } from "@tanstack/react-query";
import { useEffect } from "react";
import type { ResponseOf } from "../../protocol/api.ts";
import type { ToolCall } from "../../protocol/tool-calls.ts";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import type { Status } from "../ui/status.tsx";

export const CALLS = "GET /teams/:team/tool-calls";

const RUNNING_REFRESH_MS = 2000;

export const OUTCOMES: Record<ToolCall["status"], Status> = {
  running: { tone: "active", label: t("Running") },
  succeeded: { tone: "good", label: t("Succeeded") },
  failed: { tone: "bad", label: t("Failed") },
  unknown: { tone: "attention", label: t("Outcome unknown") },
};

/** An endpoint's call can outlast its turn, and then no event tells of its end. */
export function useCalls(
  query: { task?: string; item?: string; unknown?: string },
  options?: Parameters<typeof useRead>[2],
): UseQueryResult<ResponseOf<typeof CALLS>> {
  const log = useRead(CALLS, { team: useTeam(), query }, options);
  const isRunning = log.data?.calls.some(({ status }) => status === "running");
  const { refetch } = log;
  useEffect(() => {
    if (!isRunning) return undefined;
    const timer = setInterval(() => refetch({ cancelRefetch: false }), RUNNING_REFRESH_MS);
    return () => clearInterval(timer);
  }, [isRunning, refetch]);
  return log;
}
