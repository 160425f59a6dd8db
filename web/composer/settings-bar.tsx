import { Cpu, Gauge, ListTodo, Shield, SlidersHorizontal, Target } from "lucide-react";
import { type ReactNode, useState } from "react";
import { presetNames, presetOf, presets } from "../../protocol/presets.ts";
import type { TaskSettings } from "../../protocol/settings.ts";
import { t } from "../language/text.ts";
import { useActions } from "../palette/actions.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Select } from "../ui/field.tsx";
import { useRoomForSidebar } from "../ui/media.ts";
import { effortLabel, effortsOf, permissionsLabel, type SettingsControl } from "./settings.ts";

function describePermissions({ permissions }: TaskSettings): string {
  const preset = presetOf(permissions);
  if (preset) return t(presets[preset].description);
  return t("Sandbox: {sandbox}. Approval policy: {approvalPolicy}. Reviewer: {approvalsReviewer}.", permissions);
}

function Controls({ settings, models, onChange, onGoal }: SettingsControl): ReactNode {
  const preset = presetOf(settings.permissions);

  function choosePreset(value: string): void {
    const chosen = presetNames.find((name) => name === value);
    if (chosen) onChange({ permissions: presets[chosen].permissions });
  }

  return (
    <>
      <Select
        icon={Shield}
        aria-label={t("Permissions")}
        title={describePermissions(settings)}
        value={preset ?? ""}
        onChange={(event) => choosePreset(event.target.value)}
      >
        {!preset && <option value="">{t("Custom")}</option>}
        {presetNames.map((name) => (
          <option key={name} value={name} title={t(presets[name].description)}>
            {t(presets[name].label)}
          </option>
        ))}
      </Select>
      <p className="mt-0.5 mb-1 pl-7.5 text-xs text-soft md:hidden">{describePermissions(settings)}</p>
      <Select
        icon={Cpu}
        aria-label={t("Model")}
        value={settings.model ?? ""}
        onChange={(event) => onChange({ model: event.target.value || null })}
      >
        <option value="">{t("Default model")}</option>
        {models.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
      <Select
        icon={Gauge}
        aria-label={t("Reasoning effort")}
        value={settings.effort ?? ""}
        onChange={(event) => onChange({ effort: event.target.value || null })}
      >
        <option value="">{t("Default effort")}</option>
        {effortsOf(settings.model, models).map((effort) => (
          <option key={effort} value={effort}>
            {effortLabel(effort)}
          </option>
        ))}
      </Select>
      <div className="flex gap-2 max-md:mt-2 md:ml-auto md:gap-0.5 max-md:*:border max-md:*:border-edge">
        <Button
          look="quiet"
          icon={ListTodo}
          label={t("Plan mode")}
          aria-pressed={settings.plan}
          className="aria-pressed:bg-accent/10! aria-pressed:text-accent!"
          onClick={() => onChange({ plan: !settings.plan })}
        >
          <span className="@max-xl/settings:sr-only">{t("Plan")}</span>
        </Button>
        <Button look="quiet" icon={Target} label={t("Set a goal")} onClick={onGoal}>
          <span className="@max-xl/settings:sr-only">{t("Goal")}</span>
        </Button>
      </div>
    </>
  );
}

type SettingsBarProps = {
  control: SettingsControl;
  /** Leaves the room to other buttons. */
  brief: boolean | undefined;
};

/** A row of controls, or on a narrow screen one button that opens them. */
export function SettingsBar({ brief, control }: SettingsBarProps): ReactNode {
  const [open, setOpen] = useState(false);
  const { settings } = control;
  const gist = settings.plan ? t("Plan mode") : permissionsLabel(settings);
  const close = (): void => setOpen(false);

  function onGoal(): void {
    close();
    control.onGoal();
  }

  useActions(() => [
    {
      id: "plan",
      title: settings.plan ? t("Leave plan mode") : t("Plan before changing anything"),
      icon: ListTodo,
      run: () => control.onChange({ plan: !settings.plan }),
    },
    { id: "goal", title: t("Set a goal"), icon: Target, run: onGoal },
  ]);

  if (useRoomForSidebar()) {
    return (
      <div className="@container/settings flex items-center px-1.5 text-xs text-soft">
        <Controls {...control} />
      </div>
    );
  }
  return (
    <>
      <Button
        look="quiet"
        icon={settings.plan ? ListTodo : SlidersHorizontal}
        label={t("Task settings: {gist}", { gist })}
        className={settings.plan ? "text-accent!" : ""}
        onClick={() => setOpen(true)}
      >
        {!brief && gist}
      </Button>
      {open && (
        <Dialog title={t("Task settings")} onClose={close}>
          <div className="flex flex-col items-start">
            <Controls {...control} onGoal={onGoal} />
          </div>
          {control.outcome}
          <Button onClick={close}>{t("Done")}</Button>
        </Dialog>
      )}
    </>
  );
}
