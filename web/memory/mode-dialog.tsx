import { type ComponentProps, type ReactNode, useState } from "react";
import type { MemoryMode } from "../../protocol/memory.ts";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { ChoiceList } from "../ui/choice-list.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { type Audience, MODES, ObstacleNote } from "./mode.tsx";

type ModeDialogProps = Pick<ComponentProps<typeof FormDialog>, "progress" | "onClose"> & {
  audience: Audience;
  initial: MemoryMode | undefined;
  remark?: string;
  onSet(mode: MemoryMode): void;
};

export function ModeDialog({ audience, initial = "on", remark, onSet, ...dialog }: ModeDialogProps): ReactNode {
  const [mode, setMode] = useState(initial);
  return (
    <FormDialog {...dialog} title={t("Memory @codex")} action={t("Save")} onSubmit={() => onSet(mode)}>
      <ChoiceList label={t("In this task")} options={MODES} value={mode} onValue={setMode} />
      {remark && <p className="text-xs text-soft">{remark}</p>}
      <ObstacleNote environment={audience.environment} shared={audience.shared} />
    </FormDialog>
  );
}

export function MemoryDialog({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  const change = useCommand(task.id, (envelope, memory: MemoryMode) =>
    client.call("PATCH /teams/:team/tasks/:task", { ...envelope, body: { settings: { memory } } }),
  );
  return (
    <ModeDialog
      audience={task}
      initial={task.settings.memory}
      remark={t("A change holds from the next turn.")}
      progress={change}
      onSet={(mode) => change.mutate(mode, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}
