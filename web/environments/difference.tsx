import { type ReactNode, useMemo } from "react";
import { parseHunks } from "../changes/hunks.ts";
import { Patch } from "../changes/patch.tsx";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Pending } from "../ui/placeholder.tsx";

type DifferenceProps = { environment: string; from: number | "draft"; to: number | "draft" };

export function Difference({ environment, from, to }: DifferenceProps): ReactNode {
  const query = useRead("GET /teams/:team/environments/:environment/difference", {
    team: useTeam(),
    environment,
    query: { from, to },
  });
  const patch = query.data?.patch;
  const hunks = useMemo(() => parseHunks(patch ?? ""), [patch]);
  if (patch === undefined) return <Pending query={query} />;
  if (patch === "") return <p className="pb-2 text-soft">{t("They are the same.")}</p>;
  return (
    <div className="card mb-2 overflow-hidden">
      <Patch hunks={hunks} path="environment.toml" />
    </div>
  );
}
