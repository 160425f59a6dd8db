import { Archive, ArchiveRestore, GitFork, Pencil, Trash2 } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { Task, TaskChange } from "../../protocol/tasks.ts";
import { EMPTY_DRAFT, taskDraft } from "../composer/draft.ts";
import { client } from "../sync/client.ts";
import { type Envelope, useCommand } from "../sync/commands.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { Input } from "../ui/field.tsx";
import { Menu, type MenuItem } from "../ui/menu.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { useFork } from "./fork.tsx";

type DialogProps = { task: Task; onClose(): void };

function changeTask(envelope: Envelope, body: Pick<TaskChange, "title" | "archived">): Promise<unknown> {
  return client.call("PATCH /teams/:team/tasks/:task", { ...envelope, body });
}

function RenameDialog({ task, onClose }: DialogProps): ReactNode {
  const [title, setTitle] = useState(task.title);
  const rename = useCommand(task.id, changeTask);
  return (
    <FormDialog
      title="Rename the task"
      action="Save"
      progress={rename}
      onSubmit={() => rename.mutate({ title }, { onSuccess: onClose })}
      onClose={onClose}
    >
      <Input
        required
        aria-label="Title"
        value={title}
        onFocus={(event) => event.target.select()}
        onChange={(event) => setTitle(event.target.value)}
      />
    </FormDialog>
  );
}

function DeleteDialog({ task, onClose }: DialogProps): ReactNode {
  const [, navigate] = useLocation();
  const remove = useCommand(task.id, async (envelope) => {
    await client.call("DELETE /teams/:team/tasks/:task", envelope);
    taskDraft(envelope.team, task.id).set(EMPTY_DRAFT);
    navigate("/new", { replace: true });
  });
  return (
    <FormDialog
      title="Delete this task?"
      action="Delete for good"
      look="danger"
      progress={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p className="wrap-anywhere">
        “{task.title}” goes with its conversation, attachments and files, for everyone in the team.
        {task.status !== "idle" && " Its running turn is stopped."} This cannot be undone.
      </p>
    </FormDialog>
  );
}

function forkRefusal({ base, turn }: Task): string | undefined {
  if (turn.number === 1 && turn.status === "running") return "No turn has ended yet.";
  return base ? undefined : "The task has no files.";
}

export const TaskMenu = memo(function TaskMenu({ task }: { task: Task }): ReactNode {
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const change = useCommand(task.id, changeTask);
  const fork = useFork(task.id);
  const failed = [change, fork].find(({ error }) => error);
  const close = (): void => setDialog(undefined);

  const items: MenuItem[] = [
    { label: "Rename", icon: Pencil, act: () => setDialog("rename") },
    { label: "Fork", icon: GitFork, refusal: forkRefusal(task), act: () => fork.mutate({}) },
    {
      ...(task.archived ? { label: "Restore", icon: ArchiveRestore } : { label: "Archive", icon: Archive }),
      refusal: task.status === "idle" ? undefined : "Stop the turn first.",
      act: () => change.mutate({ archived: !task.archived }),
    },
    { label: "Delete", icon: Trash2, act: () => setDialog("delete") },
  ];

  return (
    <>
      <Menu label="Task actions" items={items} busy={change.isPending || fork.isPending} />
      {dialog === "rename" && <RenameDialog task={task} onClose={close} />}
      {dialog === "delete" && <DeleteDialog task={task} onClose={close} />}
      {failed && (
        <Dialog title="That did not work" onClose={failed.reset}>
          <ErrorNote error={failed.error} />
          <Button onClick={failed.reset}>Close</Button>
        </Dialog>
      )}
    </>
  );
});
