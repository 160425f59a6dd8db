import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useMemo } from "react";
import { Redirect, useLocation } from "wouter";
import type { Account } from "../../protocol/accounts.ts";
import { problemOf } from "../../protocol/errors.ts";
import { deferred } from "../frame/deferred.tsx";
import { t } from "../language/text.ts";
import { alertsFor } from "../phone/subscriber.ts";
import { client } from "../sync/client.ts";
import { ACCOUNT_KEY } from "../sync/queries.ts";
import { SessionContext } from "../sync/session.ts";
import { Loading } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Doorstep } from "./doorstep.tsx";
import { rememberedAccount } from "./remembered-account.ts";
import { redeemLink } from "./sign-in-link.ts";

const SignedOut = deferred(() => import("./signed-out.tsx"), null);

const RETRY_MS = 3000;

async function readAccount(): Promise<Account | null> {
  await redeemLink();
  try {
    return await client.call("GET /account", {});
  } catch (error) {
    if (problemOf(error).code === "unauthenticated") return null;
    throw error;
  }
}

/** Shows its children to a member of a team, and the way in to anybody else. */
export function SessionGate({ children }: { children: ReactNode }): ReactNode {
  const [path] = useLocation();
  const query = useQuery({
    queryKey: ACCOUNT_KEY,
    queryFn: readAccount,
    refetchInterval: ({ state }) => state.data === undefined && RETRY_MS,
  });
  const confirmed = query.data;
  useEffect(() => {
    if (confirmed === undefined) return;
    rememberedAccount.set({ account: confirmed ?? undefined });
    alertsFor(confirmed?.id ?? null).catch((error) => console.warn("Could not renew notifications.", error));
  }, [confirmed]);
  // A link can be for somebody else, so there the edge has to answer first.
  const account = confirmed === undefined && path !== "/sign-in" ? rememberedAccount.get().account : confirmed;
  const session = useMemo(() => account?.teams[0] && { account, team: account.teams[0] }, [account]);

  if (account === null) return <SignedOut />;
  if (account === undefined) {
    const error = query.error ?? query.failureReason;
    return (
      <Doorstep title={error ? t("Slipway is out of reach") : undefined}>
        {error ? <ErrorNote error={error} retry={query.refetch} /> : <Loading />}
      </Doorstep>
    );
  }
  if (!session) {
    return (
      <Doorstep title={t("You are in no team")}>
        <p className="text-soft">{t("Ask the operator of this Slipway to add you to one.")}</p>
      </Doorstep>
    );
  }
  if (path === "/sign-in") return <Redirect to="/" replace />;
  return <SessionContext value={session}>{children}</SessionContext>;
}
