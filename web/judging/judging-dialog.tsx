import { type ReactNode, useState } from "react";
import { limits } from "../../protocol/limits.ts";
import type { ModelChoice } from "../../protocol/settings.ts";
import type { Judging } from "../composer/draft.ts";
import { t } from "../language/text.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Select } from "../ui/field.tsx";
import { Segments } from "../ui/segments.tsx";
import { CheckChoices, tidied } from "./check-choices.tsx";

type Props = { initial: Judging | null; models: ModelChoice[]; onSet(judging: Judging | null): void; onClose(): void };

/** A new task's own checks, and how many attempts it gets. */
export default function JudgingDialog({ initial, models, onSet, onClose }: Props): ReactNode {
  const [choice, setChoice] = useState<Judging>(initial ?? { ownChecks: [], checkRetries: 0, models: [""] });
  const counts = Array.from({ length: limits.attempts }, (_, index) => String(index + 1));
  const setModels = (chosen: string[]): void => setChoice({ ...choice, models: chosen });
  function save(): void {
    const tidy = tidied(choice);
    onSet(tidy.ownChecks.length > 0 || tidy.checkRetries > 0 || tidy.models.length > 1 ? tidy : null);
    onClose();
  }
  return (
    <FormDialog title={t("Checks and attempts")} action={t("Done")} onSubmit={save} onClose={onClose}>
      <CheckChoices choice={choice} onChange={(checks) => setChoice({ ...choice, ...checks })} />
      <div className="flex flex-col gap-1.5">
        <p className="font-medium">{t("Attempts")}</p>
        <p className="text-xs text-soft">
          {t("Each is a task of its own, with its own cost. You compare them side by side.")}
        </p>
        <Segments
          label={t("Attempts")}
          options={counts.map((count) => [count, count])}
          value={String(choice.models.length)}
          onValue={(count) =>
            setModels(Array.from({ length: Number(count) }, (_, index) => choice.models[index] ?? ""))
          }
        />
        {choice.models.length > 1 &&
          choice.models.map((model, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: an attempt has no identity but its place
            <div key={index} className="flex items-center justify-between gap-2">
              <span className="text-soft">{t("Model of attempt {number}", { number: index + 1 })}</span>
              <Select
                aria-label={t("Model of attempt {number}", { number: index + 1 })}
                value={model}
                onChange={(event) => setModels(choice.models.with(index, event.target.value))}
              >
                <option value="">{t("The task's model")}</option>
                {models.map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
              </Select>
            </div>
          ))}
      </div>
    </FormDialog>
  );
}
