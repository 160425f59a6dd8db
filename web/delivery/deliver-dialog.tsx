import { type ReactNode, useState } from "react";
import type { ResponseOf } from "../../protocol/api.ts";
import type { ChangedFile } from "../../protocol/changes.ts";
import type { Task } from "../../protocol/tasks.ts";
import { asDelivered, verdictOf } from "../../protocol/verdict.ts";
import { FileLabel } from "../changes/file-label.tsx";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useTaskView } from "../tasks/addresses.ts";
import { VERDICTS } from "../tasks/status.ts";
import { Choice } from "../ui/choice-list.tsx";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { Segments } from "../ui/segments.tsx";
import { StatusText } from "../ui/status.tsx";

const LISTED_FILES = 1000;

type Props = { task: Task; onClose(): void };
type FormProps = Props & ResponseOf<"GET /teams/:team/tasks/:task/delivery"> & { files: ChangedFile[] };
type ChoicesProps = { files: ChangedFile[]; leftOut: ReadonlySet<string>; onChange(leftOut: Set<string>): void };

function FileChoices({ files, leftOut, onChange }: ChoicesProps): ReactNode {
  const isNoteworthy = ({ path, role }: ChangedFile, index: number): boolean =>
    index < LISTED_FILES || role === "workflow" || leftOut.has(path);
  const toggle = (path: string): void =>
    onChange(new Set(leftOut.has(path) ? [...leftOut].filter((other) => other !== path) : [...leftOut, path]));
  const listed = files.filter(isNoteworthy);
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium">{t("Files")}</legend>
      <div className="max-h-44 overflow-y-auto rounded-md border">
        {listed.map((file) => (
          <label key={file.path} className="flex min-h-control cursor-pointer items-center gap-2 px-2 hover:bg-hover">
            <input
              type="checkbox"
              aria-label={file.path}
              checked={!leftOut.has(file.path)}
              onChange={() => toggle(file.path)}
              className="size-3.5 shrink-0 accent-action outline-offset-2"
            />
            <FileLabel file={file} />
          </label>
        ))}
        {files.length > listed.length && (
          <p className="px-2 py-1 text-soft">
            {t("and {count} more file|and {count} more files", { count: files.length - listed.length })}
          </p>
        )}
      </div>
    </fieldset>
  );
}

function DeliverForm({ task, onClose, files, destinations, goal: suggested }: FormProps): ReactNode {
  const [, show] = useTaskView(task.id);
  const openPull = task.pull?.state === "open" || task.pull?.state === "draft" ? task.pull : undefined;
  const hasForge = destinations.some(({ forge }) => forge !== null);
  const [leftOut, setLeftOut] = useState(
    () => new Set(files.map(({ path }) => path).filter((path) => task.delivery?.leaveOut.includes(path))),
  );
  const [title, setTitle] = useState(task.title.slice(0, 200));
  const [goal, setGoal] = useState(suggested);
  const [kind, setKind] = useState<"ready" | "draft" | "none">(openPull?.state === "draft" ? "draft" : "ready");
  const [confirmsWorkflows, setConfirms] = useState(false);
  const wasAsked = task.delivery?.problem?.code === "confirmation_needed";
  const needsConfirmation = wasAsked || files.some(({ path, role }) => role === "workflow" && !leftOut.has(path));
  const verdict = verdictOf(asDelivered(task.checks, leftOut.size));
  const isUnchanged = openPull !== undefined && kind === (openPull.state === "draft" ? "draft" : "ready");

  const deliver = useCommand(task.id, async (envelope) => {
    const body = {
      leaveOut: [...leftOut],
      message: title,
      title: openPull ? undefined : title,
      goal,
      pullRequest: isUnchanged ? undefined : kind,
      tree: task.tree ?? undefined,
      confirmsWorkflows: needsConfirmation && confirmsWorkflows,
    };
    await client.call("POST /teams/:team/tasks/:task/delivery", { ...envelope, body });
    onClose();
    show({ panel: "changes" }, { replace: true });
  });

  const kinds: [typeof kind, string][] = [
    ["ready", t("Ready for review")],
    ["draft", t("Draft @pull")],
  ];
  return (
    <FormDialog
      title={openPull ? t("Update the pull request") : t("Deliver the task")}
      action={t("Push")}
      progress={deliver}
      onSubmit={deliver.mutate}
      onClose={onClose}
    >
      <Field
        required
        label={openPull || !hasForge ? t("Commit message") : t("Title")}
        value={title}
        onValue={setTitle}
      />
      {files.length > 0 && <FileChoices files={files} leftOut={leftOut} onChange={setLeftOut} />}
      {hasForge && (
        <Segments
          label={t("Pull request")}
          options={openPull ? kinds : [...kinds, ["none", t("Branch only")]]}
          value={kind}
          onValue={setKind}
        />
      )}
      {hasForge && kind !== "none" && (
        <Field
          multiline="prose"
          className="max-h-28!"
          label={t("Goal")}
          hint={t("The description has this, the receipts and a link to the task.")}
          value={goal}
          onValue={setGoal}
        />
      )}
      {needsConfirmation && (
        <Choice
          label={t("I have read the changes to CI workflows")}
          hint={t("Once pushed, they may run with the repository's secrets.")}
          checked={confirmsWorkflows}
          onChange={setConfirms}
        />
      )}
      <div className="flex flex-col gap-1 text-soft wrap-anywhere">
        <StatusText {...VERDICTS[verdict]} />
        {leftOut.size > 0 && task.verdict !== "unverified" && <p>{t("They ran with the files that you leave out.")}</p>}
        <p>
          {hasForge
            ? t("It goes to the branch {branch}, never by force.", { branch: task.branch })
            : t(
                "It goes to the branch {branch}, never by force. A pull request needs a forge connection, which an admin adds in the settings.",
                { branch: task.branch },
              )}
        </p>
      </div>
    </FormDialog>
  );
}

export default function DeliverDialog({ task: current, onClose }: Props): ReactNode {
  // What is delivered is what the person saw when they chose to.
  const [task] = useState(current);
  const address = { team: useTeam(), task: task.id };
  const way = useRead("GET /teams/:team/tasks/:task/delivery", address, { anew: String(task.delivery?.at) });
  const list = useRead(
    "GET /teams/:team/tasks/:task/changes",
    { ...address, query: {} },
    { version: task.changes?.list ?? "none" },
  );
  if (way.data && list.data) return <DeliverForm task={task} onClose={onClose} files={list.data.files} {...way.data} />;
  return (
    <Dialog title={t("Deliver the task")} onClose={onClose}>
      <Pending query={way.data ? list : way} />
    </Dialog>
  );
}
