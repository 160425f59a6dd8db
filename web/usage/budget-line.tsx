import type { ReactNode } from "react";
import { Link } from "wouter";
import { levelOf } from "../../protocol/costs.ts";
import type { Budget } from "../../protocol/usage.ts";
import { t } from "../language/text.ts";
import { StatusText } from "../ui/status.tsx";
import { shareOf } from "./figures.ts";

/** It gives no figure, because a budget is read again only when its level changes. */
const SENTENCES = {
  team: { low: t("The team's monthly budget is running low."), spent: t("The team's monthly budget is spent.") },
  person: { low: t("Your monthly budget is running low."), spent: t("Your monthly budget is spent.") },
};

/** Tells of the budget that is nearest to its end. */
export default function BudgetLine({ budgets }: { budgets: Budget[] }): ReactNode {
  const worst = budgets.reduce((a, b) => (shareOf(b) > shareOf(a) ? b : a));
  const level = levelOf(worst) === "spent" ? "spent" : "low";
  return (
    <p role="status" className="flex shrink-0 items-center gap-2 px-2 text-xs text-soft">
      <StatusText tone={level === "spent" ? "bad" : "attention"} label={SENTENCES[worst.of][level]} />
      <Link href="/settings/usage" className="flex min-h-control shrink-0 items-center rounded-sm text-accent">
        {t("See usage")}
      </Link>
    </p>
  );
}
