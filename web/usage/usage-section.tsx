import { ChartColumn } from "lucide-react";
import type { ReactNode } from "react";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { CsvButton } from "../ui/csv-button.tsx";
import { Empty, Pending } from "../ui/placeholder.tsx";
import { Budgets } from "./budgets.tsx";
import { Prices } from "./prices.tsx";
import { Report } from "./report.tsx";
import { Narrowings, PeriodPicker } from "./usage-filters.tsx";
import { useUsageView } from "./view.ts";

export default function UsageSection(): ReactNode {
  const team = useTeam();
  const view = useUsageView();
  const { filter, by, isAdmin } = view;
  const query = useRead("GET /teams/:team/usage", { team, query: { ...filter, by } }, { keepsPrevious: true });
  const report = query.data;
  const hasUse = report !== undefined && report.days.length > 0;
  return (
    <>
      <Budgets />
      <Section
        title={isAdmin ? t("The team's usage") : t("Your usage")}
        description={t("Every request to a model, valued at today's prices.")}
      >
        <div className="flex flex-wrap items-center gap-2">
          <PeriodPicker view={view} />
          <CsvButton
            name={`usage-${report?.from}-${report?.to}.csv`}
            load={() => client.call("GET /teams/:team/usage.csv", { team, query: filter })}
            refusal={hasUse ? undefined : t("There is nothing to download.")}
          />
        </div>
        <Narrowings view={view} />
        {!report && <Pending query={query} />}
        {hasUse && <Report report={report} view={view} isStale={query.isPlaceholderData} />}
        {report && !hasUse && (
          <div className="card">
            <Empty icon={ChartColumn} title={t("No usage in this period")}>
              {t("A request shows here as soon as the model has answered it.")}
            </Empty>
          </div>
        )}
      </Section>
      <Prices mayEdit={isAdmin} />
    </>
  );
}
