import { ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../../language/text.ts";
import { Disclosure } from "../../ui/disclosure.tsx";
import { type Status, StatusIcon } from "../../ui/status.tsx";
import type { ItemProps } from "./item.tsx";

type PlanStep = { step: string; status: unknown };

function isPlanStep(value: unknown): value is PlanStep {
  return value instanceof Object && "step" in value && typeof value.step === "string" && "status" in value;
}

function statusOf({ status }: PlanStep): Status {
  if (status === "completed") return { tone: "good", label: t("Done") };
  return status === "inProgress"
    ? { tone: "current", label: t("In progress") }
    : { tone: "pending", label: t("To do") };
}

export function PlanSteps({ steps }: { steps: PlanStep[] }): ReactNode {
  return (
    <ol className="flex flex-col gap-1">
      {steps.map((step, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two steps may read the same
        <li key={index} className="flex gap-2 wrap-anywhere *:first:mt-0.5">
          <StatusIcon {...statusOf(step)} />
          <span className={step.status === "inProgress" ? "text-ink" : "text-soft"}>{step.step}</span>
        </li>
      ))}
    </ol>
  );
}

export function TodoListItem({ item, cut }: ItemProps): ReactNode {
  const steps = Array.isArray(item.steps) ? item.steps.filter(isPlanStep) : [];
  const done = steps.filter(({ status }) => status === "completed").length;
  const summary = (
    <>
      <ListChecks className="size-3.5" />
      {t("Plan")}
      <span className="text-xs tabular-nums">{t("{done} of {count} done", { done, count: steps.length })}</span>
    </>
  );
  return (
    <Disclosure summary={summary} initiallyOpen>
      <div className="mb-2 ml-5.5">
        <PlanSteps steps={steps} />
      </div>
      {cut}
    </Disclosure>
  );
}
