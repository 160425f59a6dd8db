import { createContext, use } from "react";
import type { Account } from "../../protocol/accounts.ts";

export type Session = { account: Account; team: Account["teams"][number] };

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error("This component belongs inside SessionGate.");
  return session;
}

/** The id of the team that the app shows. */
export function useTeam(): string {
  return useSession().team.id;
}
