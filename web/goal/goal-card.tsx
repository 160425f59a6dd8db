import { Coins, Pause, Play, Target, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Goal, GoalChange } from "../../protocol/activity.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { type Envelope, useCommand } from "../sync/commands.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Menu } from "../ui/menu.tsx";
import { Meter } from "../ui/meter.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { duration, tokensOf } from "../ui/quantities.ts";
import { BudgetField } from "./goal-dialog.tsx";

const STATUSES: Record<Goal["status"], { label: string; colour: string }> = {
  active: { label: t("Active @goal"), colour: "text-accent" },
  paused: { label: t("Paused"), colour: "text-soft" },
  blocked: { label: t("Blocked"), colour: "text-warn" },
  usageLimited: { label: t("Usage limit reached"), colour: "text-warn" },
  budgetLimited: { label: t("Budget used up"), colour: "text-warn" },
  complete: { label: t("Met"), colour: "text-good" },
};

type GoalProps = { task: string; goal: Goal };

/** Null clears the goal. */
function changeGoal(envelope: Envelope, body: GoalChange | null): Promise<unknown> {
  if (body) return client.call("PATCH /teams/:team/tasks/:task/goal", { ...envelope, body });
  return client.call("DELETE /teams/:team/tasks/:task/goal", envelope);
}

function BudgetDialog({ task, goal, onClose }: GoalProps & { onClose(): void }): ReactNode {
  const [tokenBudget, setTokenBudget] = useState(goal.tokenBudget);
  const change = useCommand(task, changeGoal);
  const resumes = goal.status === "budgetLimited";
  return (
    <FormDialog
      title={t("Change the budget")}
      action={resumes ? t("Save and resume") : t("Save")}
      progress={change}
      onSubmit={() => change.mutate({ tokenBudget, status: resumes ? "active" : undefined }, { onSuccess: onClose })}
      onClose={onClose}
    >
      <BudgetField budget={tokenBudget} onChange={setTokenBudget} />
    </FormDialog>
  );
}

export function GoalCard({ task, goal }: GoalProps): ReactNode {
  const [budgeting, setBudgeting] = useState(false);
  const change = useCommand(task, changeGoal);
  const { status, objective, tokensUsed, tokenBudget, timeUsedSeconds } = goal;
  const { label, colour } = STATUSES[status];
  const readOnly = useWorkRefusal();
  const active = status === "active";
  const items = [
    { label: t("Change the budget"), icon: Coins, act: () => setBudgeting(true) },
    { label: t("Clear the goal"), icon: Trash2, act: () => change.mutate(null) },
  ];

  return (
    <section aria-label={t("Goal")}>
      <div className="flex items-center gap-2 py-1 pr-1 pl-3">
        <Target className={`size-3.5 ${colour}`} />
        <div className="min-w-0 flex-1">
          <p className="truncate font-medium" title={objective}>
            {objective}
          </p>
          <p className="flex flex-wrap items-center gap-x-2 text-xs text-soft tabular-nums">
            <span className={colour}>{label}</span>
            <span>{tokensOf(tokensUsed, tokenBudget)}</span>
            {tokenBudget !== null && <Meter used={tokensUsed} total={tokenBudget} className="w-16 max-md:hidden" />}
            {timeUsedSeconds > 0 && <span>{duration(timeUsedSeconds * 1000)}</span>}
          </p>
        </div>
        {!readOnly && (
          <div className="flex">
            {status !== "complete" && (
              <Button
                look="quiet"
                icon={active ? Pause : Play}
                label={active ? t("Pause the goal") : t("Resume the goal")}
                className="*:first:size-3.5"
                onClick={() => change.mutate({ status: active ? "paused" : "active" })}
              >
                <span className="max-md:hidden">{active ? t("Pause") : t("Resume")}</span>
              </Button>
            )}
            <Menu label={t("Goal actions")} items={items} busy={change.isPending} />
          </div>
        )}
      </div>
      <div className="px-2 pb-2 empty:hidden">{!budgeting && <ErrorNote error={change.error} />}</div>
      {budgeting && (
        <BudgetDialog
          task={task}
          goal={goal}
          onClose={() => {
            setBudgeting(false);
            change.reset();
          }}
        />
      )}
    </section>
  );
}
