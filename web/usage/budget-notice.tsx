import type { ReactNode } from "react";
import { levelOf } from "../../protocol/costs.ts";
import { deferred } from "../frame/deferred.tsx";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";

const BudgetLine = deferred(() => import("./budget-line.tsx"), null);

export default function BudgetNotice(): ReactNode {
  const budgets = useRead("GET /teams/:team/budgets", { team: useTeam() }).data?.budgets;
  return budgets?.some((budget) => levelOf(budget) !== "fine") && <BudgetLine budgets={budgets} />;
}
