import type { ReactNode } from "react";
import { levelOf } from "../../protocol/costs.ts";
import type { Budget } from "../../protocol/usage.ts";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Gauge } from "../ui/gauge.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { tokensOf } from "../ui/quantities.ts";
import { StatusText } from "../ui/status.tsx";
import { dayName, dollars, shareOf } from "./figures.ts";
import { startOfMonth } from "./periods.ts";

function BudgetGauge({ budget }: { budget: Budget }): ReactNode {
  const { of, unit, spent, limit } = budget;
  const level = levelOf(budget);
  const used = t("{percent}% used", { percent: Math.floor(100 * shareOf(budget)) });
  return (
    <Gauge
      name={of === "team" ? t("The team's budget") : t("Your budget")}
      figure={
        unit === "tokens"
          ? tokensOf(spent, limit)
          : t("{spent} of {limit}", { spent: dollars(spent), limit: dollars(limit) })
      }
      share={shareOf(budget)}
    >
      {level === "fine" && used}
      {level === "low" && <StatusText tone="attention" label={used} />}
      {level === "spent" && <StatusText tone="bad" label={t("Spent. Turns stop until it is raised.")} />}
    </Gauge>
  );
}

/** How the team's budgets and the reader's stand. Without any, nothing. */
export function Budgets(): ReactNode {
  const { data, error, refetch } = useRead("GET /teams/:team/budgets", { team: useTeam() });
  if (!data) return <ErrorNote error={error} retry={refetch} />;
  if (data.budgets.length === 0) return null;
  const day = dayName(startOfMonth(Date.now(), 1));
  return (
    <Section
      title={t("This month's budgets")}
      description={t("They start again on {day} (UTC). What personal connections pay does not count.", { day })}
    >
      <div className="card grid gap-x-8 gap-y-4 p-4 sm:auto-cols-fr sm:has-[>:nth-child(2)]:grid-cols-2">
        {data.budgets.map((budget) => (
          <BudgetGauge key={budget.of + budget.unit} budget={budget} />
        ))}
      </div>
    </Section>
  );
}
