import { type ComponentProps, type ReactNode, useState } from "react";
import type { NewGoal } from "../../protocol/activity.ts";
import { t } from "../language/text.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";

type BudgetProps = { budget: number | null; onChange(budget: number | null): void };

export function BudgetField({ budget, onChange }: BudgetProps): ReactNode {
  return (
    <Field
      label={t("Token budget")}
      hint={t("Codex winds up when it has used this many. Leave it empty for no limit.")}
      type="number"
      min={1}
      inputMode="numeric"
      placeholder={t("No limit")}
      value={String(budget ?? "")}
      onValue={(text) => onChange(text === "" ? null : Number(text))}
    />
  );
}

type GoalDialogProps = Pick<ComponentProps<typeof FormDialog>, "onClose" | "progress"> & {
  initial: NewGoal;
  /** The task has a goal already. */
  replaces?: boolean;
  onSet(goal: NewGoal): void;
};

export function GoalDialog({ initial, replaces, onSet, ...dialog }: GoalDialogProps): ReactNode {
  const [goal, setGoal] = useState(initial);
  const action = replaces ? t("Replace the goal") : t("Set the goal");
  return (
    <FormDialog title={t("Set a goal")} action={action} onSubmit={() => onSet(goal)} {...dialog}>
      <Field
        label={t("Objective")}
        hint={t("Codex keeps working until this is met, or until you pause it.")}
        multiline="prose"
        required
        placeholder={t("Every test passes")}
        value={goal.objective}
        onValue={(objective) => setGoal({ ...goal, objective })}
      />
      <BudgetField budget={goal.tokenBudget} onChange={(tokenBudget) => setGoal({ ...goal, tokenBudget })} />
    </FormDialog>
  );
}
