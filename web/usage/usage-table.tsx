import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Total } from "../../protocol/usage.ts";
import { t } from "../language/text.ts";
import { amountIn, costOf, type Unit, whole } from "./figures.ts";

export type UsageRow = { key: string; name: string; href?: string | undefined; total: Total };

type UsageTableProps = { label: string; heading: string; rows: UsageRow[]; unit: Unit };

const FIGURE = "pl-4 text-right whitespace-nowrap tabular-nums";
const NAME = "flex min-h-control flex-col justify-center gap-1 rounded-sm py-1.5";

/** A table that is also a chart: each name has a bar for its amount. */
export function UsageTable({ label, heading, rows, unit }: UsageTableProps): ReactNode {
  const most = Math.max(...rows.map(({ total }) => amountIn(unit, total))) || 1;
  return (
    <table aria-label={label} className="w-full">
      <thead>
        <tr className="text-xs text-soft *:pb-1.5 *:font-normal">
          <th className="w-full text-left">{heading}</th>
          <th className={`${FIGURE} max-sm:hidden`}>{t("Model requests")}</th>
          <th className={FIGURE}>{t("Tokens @model")}</th>
          <th className={FIGURE}>{t("Cost")}</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ key, name, href, total }) => {
          const content = (
            <>
              <span className="truncate">{name}</span>
              <span
                className="h-1 rounded-full bg-accent"
                style={{ width: `${(100 * amountIn(unit, total)) / most}%` }}
              />
            </>
          );
          return (
            <tr key={key} className="border-t">
              <th scope="row" title={name} className="max-w-0 text-left font-normal">
                {href ? (
                  <Link href={href} className={`${NAME} font-medium hover:text-accent`}>
                    {content}
                  </Link>
                ) : (
                  <span className={NAME}>{content}</span>
                )}
              </th>
              <td className={`${FIGURE} text-soft max-sm:hidden`}>{whole(total.requests)}</td>
              <td className={`${FIGURE} ${unit === "tokens" ? "" : "text-soft"}`}>
                {whole(amountIn("tokens", total))}
              </td>
              <td className={`${FIGURE} ${unit === "dollars" ? "" : "text-soft"}`}>{costOf(total)}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
