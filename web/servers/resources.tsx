import { useMutation } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import type { FoundServer, ResourceAddress } from "../../protocol/inspection.ts";
import { useViewpoint } from "../extensions/place.tsx";
import { t } from "../language/text.ts";
import { refresh, useRead } from "../sync/queries.ts";
import { Button } from "../ui/button.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Content } from "./content.tsx";

function Resource(address: ResourceAddress): ReactNode {
  const { team, inspected } = useViewpoint();
  const read = useRead("GET /teams/:team/inspection/resource", { team, query: { ...inspected, ...address } });
  return (
    <div className="flex flex-col gap-2 pr-2 pb-2">
      <div className="flex items-center gap-2">
        <code className="min-w-0 flex-1 text-xs wrap-anywhere text-soft">{address.uri}</code>
        <Button
          look="quiet"
          icon={RotateCw}
          label={t("Read it again")}
          busy={read.isFetching}
          onClick={() => read.refetch()}
        />
      </div>
      <ErrorNote error={read.error} />
      {read.data && <Content parts={read.data.contents} />}
    </div>
  );
}

export function Resources({ server: { name: server, resources } }: { server: FoundServer }): ReactNode {
  const listing = useMutation({ mutationFn: () => refresh("GET /teams/:team/inspection/servers") });
  if (resources.length === 0) return null;
  return (
    <Disclosure summary={t("{count} resource|{count} resources", { count: resources.length })}>
      <div className="border-l pl-3">
        <ul>
          {resources.map(({ uri, name }) => (
            <li key={uri} aria-label={name || uri}>
              <Disclosure summary={<span className="min-w-0 wrap-anywhere text-ink">{name || uri}</span>}>
                <Resource server={server} uri={uri} />
              </Disclosure>
            </li>
          ))}
        </ul>
        <Button icon={RotateCw} busy={listing.isPending} className="my-1" onClick={() => listing.mutate()}>
          {t("Refresh the list")}
        </Button>
      </div>
    </Disclosure>
  );
}
