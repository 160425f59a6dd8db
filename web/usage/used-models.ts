import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { pastDays } from "./periods.ts";

const REMEMBERED_DAYS = 90;

/** The names of the models that have lately been used. */
export function useUsedModels(): string[] {
  const query = { ...pastDays(Date.now(), REMEMBERED_DAYS), by: "model" } as const;
  const groups = useRead("GET /teams/:team/usage", { team: useTeam(), query }).data?.groups ?? [];
  return groups.flatMap(({ key }) => key || []);
}
