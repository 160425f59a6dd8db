import type { ReactNode } from "react";
import { limits } from "../../protocol/limits.ts";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { CommandRows } from "../ui/command-rows.tsx";
import { Select } from "../ui/field.tsx";

export type CheckChoice = Pick<Task, "ownChecks" | "checkRetries">;

export const tidied = <Choice extends CheckChoice>(choice: Choice): Choice => ({
  ...choice,
  ownChecks: choice.ownChecks.filter((command) => command.trim()),
});

export function CheckChoices({
  choice,
  onChange,
}: {
  choice: CheckChoice;
  onChange(choice: CheckChoice): void;
}): ReactNode {
  return (
    <>
      <CommandRows
        hint={t("They run after the environment's own, on a clean copy.")}
        rows={choice.ownChecks}
        onChange={(ownChecks) => onChange({ ...choice, ownChecks })}
      />
      <div className="flex flex-wrap items-center justify-between gap-2">
        <span className="font-medium">{t("When a check fails")}</span>
        <Select
          aria-label={t("When a check fails")}
          value={choice.checkRetries}
          onChange={(event) => onChange({ ...choice, checkRetries: Number(event.target.value) })}
        >
          <option value={0}>{t("Leave it to me")}</option>
          {Array.from({ length: limits.checkRetries }, (_, index) => index + 1).map((count) => (
            <option key={count} value={count}>
              {t("Let Codex try {count} time|Let Codex try {count} times", { count })}
            </option>
          ))}
        </Select>
      </div>
    </>
  );
}
