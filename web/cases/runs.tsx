import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { casesHref } from "../../protocol/addresses.ts";
import type { CaseRunSummary } from "../../protocol/cases.ts";
import { t } from "../language/text.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { StatusIcon } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";
import { RunCard } from "./run-card.tsx";
import { describeConditions, describeCounts, STATUSES } from "./wording.ts";

/** One run's table, the newest by default, and the list to choose from. */
export function Runs({ environment, runs }: { environment: string; runs: CaseRunSummary[] }): ReactNode {
  const [search] = useSearchParams();
  const wanted = Number(search.get("run"));
  const shown = runs.find(({ number }) => number === wanted) ?? runs[0];
  if (!shown) return null;
  return (
    <>
      {wanted > 0 && wanted < shown.number && (
        <p className="text-soft">{t("Run {number} is no longer kept. This is the newest.", { number: wanted })}</p>
      )}
      <RunCard key={shown.number} environment={environment} summary={shown} />
      {runs.length > 1 && (
        <Disclosure summary={t("All runs")}>
          <ul aria-label={t("All runs")} className="card divide-y overflow-hidden">
            {runs.map((run) => (
              <li key={run.number}>
                <Link
                  replace
                  href={casesHref(environment, run.number)}
                  aria-current={run === shown}
                  className="flex min-h-9 flex-wrap items-center gap-x-2 px-3 py-1 hover:bg-hover aria-[current=true]:bg-hover touch:min-h-control"
                >
                  <StatusIcon {...STATUSES[run.status]} />
                  <span className="font-medium">{t("Run {number}", { number: run.number })}</span>
                  <span className="min-w-0 flex-1 truncate text-soft">
                    {describeCounts(run)} · {describeConditions(run)}
                  </span>
                  <span className="text-xs text-soft">
                    <Ago time={run.createdAt} />
                  </span>
                </Link>
              </li>
            ))}
          </ul>
        </Disclosure>
      )}
    </>
  );
}
