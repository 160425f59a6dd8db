import { type ReactNode, useState } from "react";
import type { Environment } from "../../protocol/environments.ts";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useIsAdmin } from "../together/rights.ts";
import { ErrorNote } from "../ui/problem.tsx";
import { Badge } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";
import { BuildLabel, BuildLog } from "./build-log.tsx";
import { PublishControl } from "./publishing.tsx";

/** One build's log, the newest by default, and the list to choose from. Give it the newest build's id as its `key`. */
export function Builds({ environment }: { environment: Environment }): ReactNode {
  const address = { team: useTeam(), environment: environment.name };
  const list = useRead("GET /teams/:team/environments/:environment/builds", address);
  const isAdmin = useIsAdmin();
  const [chosen, setChosen] = useState<string>();
  const builds = list.data?.builds ?? [];
  const shown = builds.find(({ id }) => id === chosen) ?? environment.newestBuild;

  return (
    <>
      {shown ? (
        <BuildLog key={shown.id} build={shown} className="h-80" />
      ) : (
        <p className="rounded-lg border border-dashed border-edge p-8 text-center text-soft">
          {t("Nothing is built yet. A build's log appears here as it runs.")}
        </p>
      )}
      {isAdmin && <PublishControl environment={environment} />}
      <ErrorNote error={list.error} retry={list.refetch} />
      {builds.length > 1 && (
        <ul aria-label={t("All builds")} className="card mt-2 divide-y overflow-hidden">
          {builds.map((build) => (
            <li key={build.id}>
              <button
                type="button"
                aria-pressed={build.id === shown?.id}
                onClick={() => setChosen(build.id)}
                className="flex h-9 w-full items-center gap-2 px-3 hover:bg-hover aria-pressed:bg-hover touch:h-control"
              >
                <BuildLabel build={build}>
                  {build.id === environment.published?.id && <Badge>{t("Published")}</Badge>}
                  <span className="text-xs text-soft">
                    <Ago time={build.createdAt} />
                  </span>
                </BuildLabel>
              </button>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
