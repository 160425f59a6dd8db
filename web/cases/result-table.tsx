import type { ReactNode } from "react";
import { Link } from "wouter";
import { taskHref } from "../../protocol/addresses.ts";
import type { CaseResult } from "../../protocol/cases.ts";
import { t } from "../language/text.ts";
import { duration } from "../ui/quantities.ts";
import { StatusIcon } from "../ui/status.tsx";
import { whole } from "../usage/figures.ts";
import { CHANGES, STATUSES } from "./wording.ts";

const LINE = "flex min-h-control items-center";
const WIDE = "pl-4 text-right whitespace-nowrap tabular-nums @max-lg:hidden";

type FigureProps = { now: number | null; before: number | null | undefined; format(value: number): string };

function Figure({ now, before, format }: FigureProps): ReactNode {
  return (
    <td className={WIDE}>
      {now !== null && <span className={`${LINE} justify-end`}>{format(now)}</span>}
      {now !== null && typeof before === "number" && (
        <span className="-mt-1 block pb-1.5 text-xs text-soft">{t("was {value}", { value: format(before) })}</span>
      )}
    </td>
  );
}

function ResultRow({ result }: { result: CaseResult }): ReactNode {
  const { name, status, task, change, before, durationMs, tokens, problem, warnings } = result;
  const title = <span className="min-w-0 py-1 wrap-anywhere">{name}</span>;
  const verdict = change && <span className={CHANGES[change].className}>{CHANGES[change].label}</span>;
  return (
    <tr className="border-t align-top">
      <th scope="row" className="text-left font-normal">
        <div className="flex items-center gap-2">
          <StatusIcon {...STATUSES[status]} />
          {task ? (
            <Link href={taskHref(task)} className={`${LINE} min-w-0 flex-1 font-medium hover:text-accent`}>
              {title}
            </Link>
          ) : (
            <span className={`${LINE} min-w-0`}>{title}</span>
          )}
        </div>
        <div className="-mt-1 pl-6 text-xs text-soft wrap-anywhere *:pb-1.5">
          {durationMs !== null && (
            <p className="tabular-nums @lg:hidden">
              {duration(durationMs)} · {t("{count} token|{count} tokens", { count: tokens ?? 0 })}
            </p>
          )}
          {problem && <p>{problem.message}</p>}
          {warnings.length > 0 && <p className="text-warn">{warnings.join(" ")}</p>}
        </div>
      </th>
      <td className="pl-4 whitespace-nowrap">
        {verdict && before?.task ? (
          <Link
            href={taskHref(before.task)}
            title={t("Open its task of the last run")}
            className={`${LINE} underline decoration-edge underline-offset-4 hover:decoration-accent`}
          >
            {verdict}
          </Link>
        ) : (
          <span className={LINE}>{verdict}</span>
        )}
      </td>
      <Figure now={durationMs} before={before?.durationMs} format={duration} />
      <Figure now={tokens} before={before?.tokens} format={whole} />
    </tr>
  );
}

export function ResultTable({ results }: { results: CaseResult[] }): ReactNode {
  return (
    <div className="@container">
      <table aria-label={t("Results")} className="w-full">
        <thead>
          <tr className="text-xs text-soft *:pb-1.5 *:font-normal">
            <th className="w-full text-left">{t("Case")}</th>
            <th className="pl-4 text-left whitespace-nowrap">{t("Since the last run")}</th>
            <th className={WIDE}>{t("Time")}</th>
            <th className={WIDE}>{t("Tokens @model")}</th>
          </tr>
        </thead>
        <tbody>
          {results.map((result) => (
            <ResultRow key={result.case} result={result} />
          ))}
        </tbody>
      </table>
    </div>
  );
}
