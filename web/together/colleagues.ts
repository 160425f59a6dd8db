import type { UseQueryResult } from "@tanstack/react-query";
import { mayUseEnvironment } from "../../protocol/access.ts";
import type { Member } from "../../protocol/members.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";

export type Colleagues = {
  /** Undefined until they are known. */
  people: Member[] | undefined;
  query: Pick<UseQueryResult, "error" | "refetch">;
};

/** The people who can open a shared task of this environment, the reader included. A service account reads no inbox. */
export function useColleagues(environment: string | undefined): Colleagues {
  const team = useTeam();
  const members = useRead("GET /teams/:team/members", { team });
  const environments = useRead("GET /teams/:team/environments", { team });
  if (!members.data) return { people: undefined, query: members };
  if (!environments.data) return { people: undefined, query: environments };
  const limitedTo = environments.data.environments.find(({ name }) => name === environment)?.members ?? null;
  const people = members.data.members.filter((member) => !member.service && mayUseEnvironment(member, limitedTo));
  return { people, query: members };
}
