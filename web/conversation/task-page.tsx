import { FileDiff, Trash2 } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "wouter";
import { problemOf } from "../../protocol/errors.ts";
import type { Task } from "../../protocol/tasks.ts";
import { deferred } from "../frame/deferred.tsx";
import { Page, PageBar } from "../frame/page.tsx";
import { client } from "../sync/client.ts";
import { useEntries, useJournal } from "../sync/journal.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { useTaskView } from "../tasks/addresses.ts";
import { statusOfTask } from "../tasks/status.ts";
import { TaskMenu } from "../tasks/task-menu.tsx";
import { Button, buttonClass } from "../ui/button.tsx";
import { useRoomForPanel } from "../ui/media.ts";
import { Empty, Pending } from "../ui/placeholder.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { DiffStat, StatusIcon } from "../ui/status.tsx";
import { Conversation } from "./conversation.tsx";

const ChangesPanel = deferred(() => import("../changes/changes-panel.tsx"));
const SummaryPanel = deferred(() => import("../summary/summary-panel.tsx"));

type PanelProps = { label: string; width: string; onClose(): void; children: ReactNode };

function SidePanel({ label, width, onClose, children }: PanelProps): ReactNode {
  if (useRoomForPanel()) {
    return (
      <aside aria-label={label} className={`flex shrink-0 flex-col border-l ${width}`}>
        {children}
      </aside>
    );
  }
  return (
    <Sheet label={label} side="bottom" onClose={onClose}>
      {children}
    </Sheet>
  );
}

function LiveTask({ id, onDeleted }: { id: string; onDeleted(): void }): ReactNode {
  const address = { team: useTeam(), task: id };
  const journal = useJournal<Task>(client.url("GET /teams/:team/tasks/:task/socket", address));
  const task = useStore(journal.head);
  const dropped = useStore(journal.dropped);
  const newestRequest = useEntries(journal, (all) => all.findLast(({ body }) => body.kind === "request")?.position);
  // A refused socket gives no reason; the same address over HTTP does.
  const reason = useRead("GET /teams/:team/tasks/:task", address, { enabled: dropped });
  const [{ panel }, show] = useTaskView(id);
  // A device that was offline at the time never gets the last head.
  const deleted = task && (task.deleted || problemOf(reason.error).code === "not_found");
  useEffect(() => {
    if (deleted) onDeleted();
  }, [deleted, onDeleted]);

  if (!task) {
    return (
      <>
        <PageBar title="Task" />
        <Pending query={reason} />
      </>
    );
  }

  const close = (): void => show({});
  const actions = (
    <>
      <Button
        look="bar"
        icon={FileDiff}
        aria-expanded={panel === "changes"}
        onClick={() => show(panel === "changes" ? {} : { panel: "changes" })}
      >
        <span className="max-md:sr-only">Changes</span>
        {task.changes && <DiffStat {...task.changes} />}
      </Button>
      <TaskMenu task={task} />
    </>
  );

  return (
    <div className="flex min-h-0 flex-1">
      <div className="flex min-w-0 flex-1 flex-col">
        <PageBar title={task.title} badge={<StatusIcon {...statusOfTask(task)} />} actions={actions} />
        <Conversation task={task} journal={journal} />
      </div>
      {panel === "changes" && (
        <SidePanel label="Changes" width="w-[52%]" onClose={close}>
          <ChangesPanel task={task} />
        </SidePanel>
      )}
      {panel === "summary" && (
        <SidePanel label="Summary" width="w-88" onClose={close}>
          <SummaryPanel task={task} newestRequest={newestRequest} />
        </SidePanel>
      )}
    </div>
  );
}

export default function TaskPage({ id }: { id: string }): ReactNode {
  const [deleted, setDeleted] = useState(false);
  if (!deleted) return <LiveTask id={id} onDeleted={() => setDeleted(true)} />;
  const newTask = (
    <Link href="/new" className={buttonClass("plain")}>
      Start a new task
    </Link>
  );
  return (
    <Page title="Deleted task">
      <Empty icon={Trash2} title="This task has been deleted" action={newTask}>
        Its conversation and its files are gone.
      </Empty>
    </Page>
  );
}
