import { useMutation } from "@tanstack/react-query";
import { Shield } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, Select } from "../ui/field.tsx";
import { SANDBOXES } from "./describe.ts";
import { type TerminalForm, type TerminalWish, wishOf } from "./new-terminal.ts";

const EMPTY: TerminalForm = { directory: "", command: "", variables: "", minutes: "", sandbox: "danger-full-access" };

function isSandbox(name: string): name is TerminalForm["sandbox"] {
  return name in SANDBOXES;
}

type TerminalDialogProps = { task: Task; start(wish: TerminalWish): Promise<unknown>; onClose(): void };

export function TerminalDialog({ task, start, onClose }: TerminalDialogProps): ReactNode {
  const [form, setForm] = useState(EMPTY);
  const progress = useMutation({ mutationFn: async () => start(wishOf(form)), onSuccess: onClose });
  const bind = (name: keyof TerminalForm): { value: string; onValue(value: string): void } => ({
    value: form[name],
    onValue: (value) => setForm({ ...form, [name]: value }),
  });

  return (
    <FormDialog
      title={t("New terminal")}
      action={t("Start")}
      progress={progress}
      onSubmit={progress.mutate}
      onClose={onClose}
    >
      <Field
        label={t("Program")}
        hint={t("A Bash command line. Leave it empty for a shell.")}
        placeholder="npm run dev"
        {...bind("command")}
      />
      <div className="grid grid-cols-[1fr_auto] gap-3">
        <Field label={t("Directory")} placeholder={task.workingDirectory} {...bind("directory")} />
        <Field
          label={t("Time limit in minutes")}
          inputMode="decimal"
          placeholder={t("No limit")}
          className="w-36!"
          {...bind("minutes")}
        />
      </div>
      <Field
        label={t("Variables")}
        hint={t("One NAME=value a line, besides the environment's own.")}
        multiline="code"
        placeholder="PORT=3000"
        {...bind("variables")}
      />
      <div>
        <div className="flex items-center justify-between gap-2">
          <span className="font-medium">{t("Permissions")}</span>
          <Select
            icon={Shield}
            aria-label={t("Permissions")}
            value={form.sandbox}
            onChange={({ target: { value } }) => isSandbox(value) && setForm({ ...form, sandbox: value })}
          >
            {Object.entries(SANDBOXES).map(([sandbox, { name }]) => (
              <option key={sandbox} value={sandbox}>
                {name}
              </option>
            ))}
          </Select>
        </div>
        <p className="text-xs text-soft">{SANDBOXES[form.sandbox].effect}</p>
      </div>
    </FormDialog>
  );
}
