import type { UseQueryResult } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import type { ResponseOf, RouteName } from "../../protocol/api.ts";
import { t } from "../language/text.ts";
import { useChange } from "../sync/change.ts";
import { client } from "../sync/client.ts";
import { SLOW_ANSWER_MS } from "../sync/commands.ts";
import { useRead } from "../sync/queries.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { Caution } from "../ui/caution.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { StatusText } from "../ui/status.tsx";
import { useLack, useViewpoint } from "./place.tsx";

type Route = `GET /teams/:team/inspection/${"skills" | "servers" | "hooks"}`;

export type Findings<Name extends Route> = {
  route: Name;
  query: UseQueryResult<ResponseOf<Name>>;
  /** Why Codex cannot be asked. */
  lack: string | undefined;
};

export function useFindings<Name extends Route>(route: Name): Findings<Name>;
export function useFindings(route: Route): Findings<Route> {
  const { team, inspected, isPending } = useViewpoint();
  const [readOnly, noRunner] = [useWorkRefusal(), useLack("runner")];
  const lack = readOnly ? t("Asking Codex starts a sandbox, which a viewer may not do.") : noRunner;
  return { route, lack, query: useRead(route, { team, query: inspected }, { enabled: !isPending && !lack }) };
}

type NoteProps = { findings: Findings<Route>; alsoRefreshes?: RouteName[] };

/** How far Codex has been heard, and why not. */
export function FindingsNote({ findings: { route, query, lack }, alsoRefreshes = [] }: NoteProps): ReactNode {
  const { team, inspected } = useViewpoint();
  const anew = useChange(
    (signal) => client.call(route, { team, query: { ...inspected, fresh: "true" }, signal }),
    [route, ...alsoRefreshes],
    undefined,
    SLOW_ANSWER_MS,
  );
  if (lack) return <Caution>{`${lack} ${t("Only what is stored is shown.")}`}</Caution>;
  if (query.error) return <ErrorNote error={query.error} retry={query.refetch} />;
  const { environment } = inspected;
  const heard = environment
    ? t("As Codex finds them in your next private task in {environment}.", { environment })
    : t("No published environment is chosen, so nothing of a repository is shown.");
  return (
    <>
      <div className="flex items-center justify-between gap-2 text-xs text-soft">
        {query.data ? <p>{heard}</p> : <StatusText tone="active" label={t("Asking Codex")} />}
        <Button look="quiet" icon={RefreshCw} busy={anew.isPending} onClick={() => anew.mutate()}>
          {t("Refresh")}
        </Button>
      </div>
      <ErrorNote error={anew.error} />
    </>
  );
}
