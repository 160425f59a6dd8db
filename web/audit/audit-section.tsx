import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { ScrollText, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { useAddressFields } from "../search/address-fields.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { CsvButton } from "../ui/csv-button.tsx";
import { Empty, Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { AuditFilters, NO_FILTERS, queryOf } from "./audit-filters.tsx";
import { AuditRow } from "./audit-row.tsx";

function NoEntries({ isFiltered }: { isFiltered: boolean }): ReactNode {
  return isFiltered ? (
    <Empty icon={SearchX} title={t("No entry matches")}>
      {t("Change or clear the filters.")}
    </Empty>
  ) : (
    <Empty icon={ScrollText} title={t("Nothing has been recorded yet")}>
      {t("Sign-ins, membership, secrets, publishing and approvals are recorded here.")}
    </Empty>
  );
}

export default function AuditSection(): ReactNode {
  const team = useTeam();
  const [filters, setFilters] = useAddressFields(NO_FILTERS);
  const query = queryOf(filters);
  const log = useInfiniteQuery({
    queryKey: ["GET /teams/:team/audit", team, query],
    queryFn: ({ pageParam, signal }) =>
      client.call("GET /teams/:team/audit", { team, query: { ...query, before: pageParam || undefined }, signal }),
    initialPageParam: 0,
    getNextPageParam: ({ next }) => next,
    placeholderData: keepPreviousData,
  });
  const entries = log.data?.pages.flatMap((page) => page.entries);

  return (
    <div className="flex flex-col gap-3">
      <AuditFilters
        filters={filters}
        actors={entries?.map(({ actor }) => actor) ?? []}
        busy={log.isPlaceholderData}
        onChange={setFilters}
        download={
          <CsvButton
            name="audit.csv"
            load={() => client.call("GET /teams/:team/audit.csv", { team, query })}
            refusal={entries?.length ? undefined : t("There is nothing to download.")}
          />
        }
      />
      {!entries && <Pending query={log} />}
      {entries?.length === 0 && <NoEntries isFiltered={Object.values(query).some(Boolean)} />}
      {entries && entries.length > 0 && (
        <ol aria-label={t("Audit log")} className="card divide-y">
          {entries.map((entry) => (
            <AuditRow key={entry.id} entry={entry} />
          ))}
        </ol>
      )}
      {entries && <ErrorNote error={log.error} retry={log.isFetchNextPageError ? log.fetchNextPage : log.refetch} />}
      {log.hasNextPage && !log.error && (
        <Button className="self-center" busy={log.isFetchingNextPage} onClick={() => log.fetchNextPage()}>
          {t("Show older entries")}
        </Button>
      )}
    </div>
  );
}
