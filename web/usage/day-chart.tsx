import { type ReactNode, useState } from "react";
import type { UsageReport } from "../../protocol/usage.ts";
import { t } from "../language/text.ts";
import { ToggleLine } from "../ui/disclosure.tsx";
import { amountIn, briefly, dayName, type Unit } from "./figures.ts";
import { everyDay } from "./periods.ts";
import { UsageTable } from "./usage-table.tsx";

/** For a report that has some use. */
export function DayChart({ report, unit }: { report: UsageReport; unit: Unit }): ReactNode {
  const [hasTable, setHasTable] = useState(false);
  const amounts = new Map(report.days.map((total) => [total.day, amountIn(unit, total)]));
  const [peak, most] = [...amounts].reduce((a, b) => (b[1] > a[1] ? b : a));
  const summary = t("Usage by day. The most was {amount}, on {day}.", {
    amount: briefly(most, unit),
    day: dayName(peak),
  });
  return (
    <div>
      <div role="img" aria-label={summary} className="text-xs text-soft tabular-nums">
        <p>{briefly(most, unit)}</p>
        <div className="flex h-32 border-y [border-top-style:dashed]">
          {everyDay(report).map((day) => {
            const amount = amounts.get(day) ?? 0;
            return (
              <div
                key={day}
                title={`${dayName(day)} · ${briefly(amount, unit)}`}
                className="flex min-w-0 flex-1 items-end justify-center hover:bg-hover"
              >
                {amount > 0 && (
                  <div
                    className="min-h-0.5 w-3/4 max-w-12 rounded-t-xs bg-accent"
                    style={{ height: `${(100 * amount) / most}%` }}
                  />
                )}
              </div>
            );
          })}
        </div>
        <p className="mt-1 flex justify-between only:*:mx-auto">
          <span>{dayName(report.from)}</span>
          {report.to !== report.from && <span>{dayName(report.to)}</span>}
        </p>
      </div>
      <ToggleLine open={hasTable} onToggle={setHasTable} className="mt-1">
        {t("The days as a table")}
      </ToggleLine>
      {hasTable && (
        <UsageTable
          label={t("Usage by day")}
          heading={t("Day (UTC)")}
          rows={report.days.map((total) => ({ key: total.day, name: dayName(total.day), total }))}
          unit={unit}
        />
      )}
    </div>
  );
}
