import { useQueries } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { bareUrl } from "../../protocol/repositories.ts";
import { client } from "../sync/client.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";

// What the team's forges offer for a field. Anything else can still be typed, so a failure here shows nothing.

const FRESH_MS = 60_000;

function Choices({ id, values = [] }: { id: string; values: string[] | undefined }): ReactNode {
  return (
    <datalist id={id}>
      {[...new Set(values)].map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  );
}

/** The addresses of the repositories that the team's connections reach. */
function useForgeRepositories(): string[] {
  const team = useTeam();
  const forges = useRead("GET /teams/:team/forges", { team }).data?.forges ?? [];
  const lists = useQueries({
    queries: forges.map(({ id: forge }) => ({
      queryKey: ["repositories", forge],
      queryFn: () => client.call("GET /teams/:team/forges/:forge/repositories", { team, forge }),
      staleTime: FRESH_MS,
    })),
  });
  return lists.flatMap(({ data }) => data?.repositories.map(({ url }) => url) ?? []);
}

export function RepositoryChoices({ id }: { id: string }): ReactNode {
  return <Choices id={id} values={useForgeRepositories()} />;
}

/** Only a repository that a forge has listed is asked, and not each address that is typed on the way to it. */
export function RepositoryBranches({ id, url }: { id: string; url: string }): ReactNode {
  const enabled = useForgeRepositories().some((known) => bareUrl(known) === bareUrl(url));
  const { data } = useRead("GET /teams/:team/forge-branches", { team: useTeam(), query: { url } }, { enabled });
  return <Choices id={id} values={data?.branches} />;
}

export function EnvironmentBranches({ id, environment }: { id: string; environment: string }): ReactNode {
  const { data } = useRead("GET /teams/:team/environments/:environment/branches", { team: useTeam(), environment });
  return <Choices id={id} values={data?.branches} />;
}
