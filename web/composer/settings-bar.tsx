import { Cpu, Gauge, ListTodo, Shield, SlidersHorizontal, Target } from "lucide-react";
import { type ReactNode, useState } from "react";
import { presetNames, presetOf, presets } from "../../protocol/presets.ts";
import type { ModelChoice, TaskSettings } from "../../protocol/settings.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Select } from "../ui/field.tsx";
import { useRoomForSidebar } from "../ui/media.ts";
import { effortLabel, effortsOf, permissionsLabel } from "./settings.ts";

type ControlsProps = {
  settings: TaskSettings;
  models: ModelChoice[];
  onChange(change: Partial<TaskSettings>): void;
  onGoal(): void;
};

function describePermissions({ permissions }: TaskSettings): string {
  const preset = presetOf(permissions);
  const { sandbox, approvalPolicy, approvalsReviewer } = permissions;
  if (preset) return presets[preset].description;
  return `Sandbox: ${sandbox}. Approval policy: ${approvalPolicy}. Reviewer: ${approvalsReviewer}.`;
}

function Controls({ settings, models, onChange, onGoal }: ControlsProps): ReactNode {
  const preset = presetOf(settings.permissions);

  function choosePreset(value: string): void {
    const chosen = presetNames.find((name) => name === value);
    if (chosen) onChange({ permissions: presets[chosen].permissions });
  }

  return (
    <>
      <Select
        icon={Shield}
        aria-label="Permissions"
        title={describePermissions(settings)}
        value={preset ?? ""}
        onChange={(event) => choosePreset(event.target.value)}
      >
        {!preset && <option value="">Custom</option>}
        {presetNames.map((name) => (
          <option key={name} value={name} title={presets[name].description}>
            {presets[name].label}
          </option>
        ))}
      </Select>
      <p className="mt-0.5 mb-1 pl-7.5 text-xs text-soft md:hidden">{describePermissions(settings)}</p>
      <Select
        icon={Cpu}
        aria-label="Model"
        value={settings.model ?? ""}
        onChange={(event) => onChange({ model: event.target.value || null })}
      >
        <option value="">Default model</option>
        {models.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
      <Select
        icon={Gauge}
        aria-label="Reasoning effort"
        value={settings.effort ?? ""}
        onChange={(event) => onChange({ effort: event.target.value || null })}
      >
        <option value="">Default effort</option>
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
          label="Plan mode"
          aria-pressed={settings.plan}
          className="aria-pressed:bg-accent/10! aria-pressed:text-accent!"
          onClick={() => onChange({ plan: !settings.plan })}
        >
          <span className="@max-xl/settings:sr-only">Plan</span>
        </Button>
        <Button look="quiet" icon={Target} label="Set a goal" onClick={onGoal}>
          <span className="@max-xl/settings:sr-only">Goal</span>
        </Button>
      </div>
    </>
  );
}

type SettingsBarProps = ControlsProps & {
  /** Leaves the room to other buttons. */
  brief?: boolean;
  /** What came of a change. The caller shows it too; a dialog would hide it there. */
  outcome?: ReactNode;
};

/** A row of controls, or on a narrow screen one button that opens them. */
export function SettingsBar({ brief, outcome, ...controls }: SettingsBarProps): ReactNode {
  const [open, setOpen] = useState(false);
  const { settings } = controls;
  const gist = settings.plan ? "Plan mode" : permissionsLabel(settings);
  const close = (): void => setOpen(false);

  function onGoal(): void {
    close();
    controls.onGoal();
  }

  if (useRoomForSidebar()) {
    return (
      <div className="@container/settings flex items-center px-1.5 text-xs text-soft">
        <Controls {...controls} />
      </div>
    );
  }
  return (
    <>
      <Button
        look="quiet"
        icon={settings.plan ? ListTodo : SlidersHorizontal}
        label={`Task settings: ${gist}`}
        className={settings.plan ? "text-accent!" : ""}
        onClick={() => setOpen(true)}
      >
        {!brief && gist}
      </Button>
      {open && (
        <Dialog title="Task settings" onClose={close}>
          <div className="flex flex-col items-start">
            <Controls {...controls} onGoal={onGoal} />
          </div>
          {outcome}
          <Button onClick={close}>Done</Button>
        </Dialog>
      )}
    </>
  );
}
