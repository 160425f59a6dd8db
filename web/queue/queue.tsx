import { ArrowDown, ArrowUp, CirclePause, CornerDownRight, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { QueuedMessage } from "../../protocol/messages.ts";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { type Envelope, useCommand } from "../sync/commands.ts";
import { useSession } from "../sync/session.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { Menu } from "../ui/menu.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Spinner } from "../ui/status.tsx";
import { Gist, STRIP } from "./strip.tsx";

type Change = { message: string } & (
  | { type: "send" | "delete" }
  | { type: "edit"; body: { prompt?: string; position?: number } }
);

function changeQueue(envelope: Envelope, change: Change): Promise<unknown> {
  const address = { ...envelope, message: change.message };
  switch (change.type) {
    case "send":
      return client.call("POST /teams/:team/tasks/:task/queue/:message/send", address);
    case "delete":
      return client.call("DELETE /teams/:team/tasks/:task/queue/:message", address);
    case "edit":
      return client.call("PATCH /teams/:team/tasks/:task/queue/:message", { ...address, body: change.body });
  }
}

function EditDialog({ task, message, onClose }: { task: string; message: QueuedMessage; onClose(): void }): ReactNode {
  const [prompt, setPrompt] = useState(message.prompt);
  const save = useCommand(task, changeQueue);
  return (
    <FormDialog
      title={t("Edit the queued message")}
      action={t("Save")}
      progress={save}
      onSubmit={() => save.mutate({ type: "edit", message: message.id, body: { prompt } }, { onSuccess: onClose })}
      onClose={onClose}
    >
      <Field label={t("Message")} multiline="prose" required value={prompt} onValue={setPrompt} />
    </FormDialog>
  );
}

type StripProps = { task: Task; message: QueuedMessage; position: number; onEdit(): void };

function Strip({ task, message, position, onEdit }: StripProps): ReactNode {
  const { id, steer, author } = message;
  const isOwn = useSession().account.id === author.id;
  const readOnly = useWorkRefusal();
  const change = useCommand(task.id, changeQueue);
  const moveTo = (place: number): void => change.mutate({ type: "edit", message: id, body: { position: place } });
  const items = [
    {
      label: t("Edit"),
      icon: Pencil,
      refusal: isOwn ? undefined : t("Only {name} can edit it.", { name: author.name }),
      act: onEdit,
    },
    position > 1 && { label: t("Move up"), icon: ArrowUp, act: () => moveTo(position - 1) },
    position < task.queue.length && { label: t("Move down"), icon: ArrowDown, act: () => moveTo(position + 1) },
    { label: t("Delete"), icon: Trash2, act: () => change.mutate({ type: "delete", message: id }) },
  ].filter((item) => item !== false);

  return (
    <li>
      <div className={STRIP}>
        {steer ? <Spinner className="size-3.5 text-soft" /> : <CornerDownRight className="size-3.5 text-soft" />}
        {!isOwn && <span className="max-w-1/4 truncate text-xs font-medium text-soft">{author.name}</span>}
        <Gist {...message} />
        {steer ? (
          <span className="shrink-0 pr-2 text-xs text-soft">{t("On its way")}</span>
        ) : (
          !readOnly && (
            <span className="flex">
              <Button look="quiet" onClick={() => change.mutate({ type: "send", message: id })}>
                {t("Send now")}
              </Button>
              <Menu
                label={t("Actions for queued message {position}", { position })}
                items={items}
                busy={change.isPending}
              />
            </span>
          )
        )}
      </div>
      <div className="px-2 pb-2 empty:hidden">
        <ErrorNote error={change.error} />
      </div>
    </li>
  );
}

function Paused({ task }: { task: string }): ReactNode {
  const resume = useCommand(task, (envelope) =>
    client.call("PUT /teams/:team/tasks/:task/queue", { ...envelope, body: { paused: false } }),
  );
  const readOnly = useWorkRefusal();
  return (
    <>
      {" "}
      <div className={STRIP}>
        <CirclePause className="size-3.5 text-warn" />
        <span className="flex-1 font-medium">{t("The queue is paused")}</span>
        <Button
          look="quiet"
          label={t("Resume the queue")}
          refusal={readOnly}
          busy={resume.isPending}
          onClick={() => resume.mutate()}
        >
          {t("Resume")}
        </Button>
      </div>
      <ErrorNote error={resume.error} />
    </>
  );
}

export function Queue({ task }: { task: Task }): ReactNode {
  // Kept here, so that what was typed stays in view if the message leaves the queue meanwhile.
  const [editing, setEditing] = useState<QueuedMessage>();
  return (
    <>
      {task.queue.length > 0 && (
        <section aria-label={t("Queued messages")} className="py-0.5">
          {task.queuePaused && <Paused task={task.id} />}
          <ol>
            {task.queue.map((message, index) => (
              <Strip
                key={message.id}
                task={task}
                message={message}
                position={index + 1}
                onEdit={() => setEditing(message)}
              />
            ))}
          </ol>
        </section>
      )}
      {editing && <EditDialog task={task.id} message={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}
