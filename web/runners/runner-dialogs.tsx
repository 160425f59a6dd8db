import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Runner } from "../../protocol/runners.ts";
import { t } from "../language/text.ts";
import { useTeam } from "../sync/session.ts";
import { ConfirmDialog, FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { changeRunner, revokeRunner } from "./changes.ts";
import { labelsIn } from "./pools.ts";

type Props = { runner: Runner; onClose(): void };

export function LabelsDialog({ runner, onClose }: Props): ReactNode {
  const team = useTeam();
  const [text, setText] = useState(runner.labels.join(", "));
  const saving = useMutation({
    mutationFn: () => changeRunner(team, runner, { labels: labelsIn(text) }),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title={t("Labels of {name}", { name: runner.name })}
      action={t("Save")}
      progress={saving}
      onSubmit={() => saving.mutate()}
      onClose={onClose}
    >
      <Field
        label={t("Labels")}
        hint={t("Separated by commas. An environment that asks for labels gets only runners that have them all.")}
        placeholder="gpu, region=eu"
        value={text}
        onValue={setText}
      />
    </FormDialog>
  );
}

function secondsIn(minutes: string): number {
  const seconds = Math.round(Number(minutes) * 60);
  if (minutes.trim() !== "" && seconds >= 0 && seconds <= limits.longestTurnSeconds) return seconds;
  const message = t("The time must be a number of minutes, from 0 to {most}.", {
    most: String(limits.longestTurnSeconds / 60),
  });
  throw new SlipwayError("invalid_request", message, t("Correct it. With 0, running turns are interrupted now."));
}

export function DrainDialog({ runner, onClose }: Props): ReactNode {
  const team = useTeam();
  const [minutes, setMinutes] = useState(String(limits.drainSeconds / 60));
  const draining = useMutation({
    mutationFn: async () => changeRunner(team, runner, { drain: { seconds: secondsIn(minutes) } }),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title={t("Drain {name}", { name: runner.name })}
      action={t("Drain")}
      progress={draining}
      onSubmit={() => draining.mutate()}
      onClose={onClose}
    >
      <p>{t("It gets no new work. Its tasks are saved whole, and wake on any other runner that fits.")}</p>
      <Field
        label={t("Minutes for running turns to end")}
        hint={t("A turn that still runs then is interrupted, and can be continued.")}
        inputMode="decimal"
        className="max-w-28"
        value={minutes}
        onValue={setMinutes}
      />
    </FormDialog>
  );
}

export function RevokeDialog({ runner, onClose }: Props): ReactNode {
  const team = useTeam();
  // The dialog goes with the runner's row.
  const revoking = useMutation({ mutationFn: () => revokeRunner(team, runner) });
  return (
    <ConfirmDialog
      title={t("Revoke {name}?", { name: runner.name })}
      action={t("Revoke")}
      progress={revoking}
      onConfirm={() => revoking.mutate()}
      onClose={onClose}
    >
      {t("It is shut out for good. To come back, its machine has to enrol again.")}
      {runner.held > 0 && (
        <span className="mt-2 block">
          <strong className="block font-medium">
            {t(
              "It holds {count} task or build. To lose nothing, drain it first.|It holds {count} tasks or builds. To lose nothing, drain it first.",
              { count: runner.held },
            )}
          </strong>
          {t(
            "Running turns and builds are cut off. Each task goes on elsewhere from its last finished turn, without later changes or the ignored files that it wrote since it last slept.",
          )}
        </span>
      )}
    </ConfirmDialog>
  );
}
