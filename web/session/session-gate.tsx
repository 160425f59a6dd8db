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
import { type Session, SessionContext } from "../sync/session.ts";
import { onReturn } from "../sync/sockets.ts";
import { Loading } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Doorstep } from "./doorstep.tsx";
import { rememberedAccount } from "./remembered-account.ts";
import { redeemLink } from "./sign-in-link.ts";
import { dropParameters, lastVisit } from "./visit.ts";

const Entrance = deferred(() => import("./entrance.tsx"), null);

const RETRY_MS = 3000;

// A page serves one person in one team. Any other comes with a new page, so no list or cache can cross over.
let { person } = lastVisit.get();
let shown: Session["team"] | undefined;
const named = new URLSearchParams(location.search);
const wanted = named.get("team") ?? named.get("joined") ?? lastVisit.get().team;
// Browsers take a second slash, or a backslash, for the start of another host.
const next = named.get("next")?.match(/^\/(?!sign-in)\w.*/)?.[0] ?? "/";

function rememberVisit(): void {
  // Another tab may just have handed the browser over to somebody else.
  if (person && (lastVisit.get().person ?? person) === person) lastVisit.set({ person, team: shown?.id ?? wanted });
}

// Tabs may show different teams. A reload or a new tab gets that of the one in front.
onReturn(rememberVisit);
lastVisit.subscribe(() => person && lastVisit.get().person !== person && location.reload());

async function readAccount(): Promise<Account | null> {
  await redeemLink();
  try {
    const account = await client.call("GET /account", {});
    if (person && person !== account.id) await (await import("./hand-over.ts")).handOver(account.id);
    person = account.id;
    return account;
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
  const isOutside = path === "/join" || path === "/login";
  // A link can be for somebody else, so there the edge has to answer first.
  const mayGuess = confirmed === undefined && path !== "/sign-in" && !isOutside;
  const account = mayGuess ? rememberedAccount.get().account : confirmed;
  const team =
    account?.teams.find(({ id }) => id === (shown?.id ?? wanted)) ?? (shown ? undefined : confirmed?.teams[0]);
  const session = useMemo(() => account && team && { account, team }, [account, team]);

  useEffect(() => {
    if (session) {
      shown = session.team;
      dropParameters("team", "joined");
    }
    if (session || confirmed) rememberVisit();
  }, [session, confirmed]);
  useEffect(() => {
    if (confirmed === undefined) return;
    rememberedAccount.set({ account: confirmed ?? undefined });
    alertsFor(confirmed?.id ?? null).catch((error) => console.warn("Could not renew notifications.", error));
  }, [confirmed]);

  if (session && !isOutside) {
    return path === "/sign-in" ? (
      <Redirect to={next} replace />
    ) : (
      <SessionContext value={session}>{children}</SessionContext>
    );
  }
  if (confirmed !== undefined) return <Entrance account={confirmed} lost={shown?.name} />;
  const error = query.error ?? query.failureReason;
  return (
    <Doorstep title={error ? t("Slipway is out of reach") : undefined}>
      {error ? <ErrorNote error={error} retry={query.refetch} /> : <Loading />}
    </Doorstep>
  );
}
