import type { UseMutationResult } from "@tanstack/react-query";
import { useChange } from "../sync/change.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";

export const MEMORIES = "GET /teams/:team/memory";

/** Turns the reader's memory in an environment on or off. */
export function useSwitching(environment: string, enabled: boolean): UseMutationResult<unknown, Error, void> {
  const team = useTeam();
  const route = "PUT /teams/:team/environments/:environment/memory";
  return useChange((signal) => client.call(route, { team, environment, body: { enabled }, signal }), [MEMORIES]);
}
