import { FileDiff } from "lucide-react";
import type { ReactNode } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { useChangesSelection } from "../changes/selection.ts";
import { deferred } from "../frame/deferred.tsx";
import { PageBar } from "../frame/page.tsx";
import { client } from "../sync/client.ts";
import { useJournal } from "../sync/journal.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { statusOfTask } from "../tasks/status.ts";
import { Button } from "../ui/button.tsx";
import { useRoomForPanel } from "../ui/media.ts";
import { Pending } from "../ui/placeholder.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { DiffStat, StatusIcon } from "../ui/status.tsx";
import { Conversation } from "./conversation.tsx";

const ChangesPanel = deferred(() => import("../changes/changes-panel.tsx"));

function SidePanel({ label, onClose, children }: { label: string; onClose(): void; children: ReactNode }): ReactNode {
  if (useRoomForPanel()) {
    return (
      <aside aria-label={label} className="flex w-[52%] shrink-0 flex-col border-l">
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

export default function TaskPage({ id }: { id: string }): ReactNode {
  const address = { team: useTeam(), task: id };
  const { transcript, dropped, loadOlder } = useJournal<Task>(
    client.url("GET /teams/:team/tasks/:task/socket", address),
  );
  // A refused socket gives no reason; the same address over HTTP does.
  const reason = useRead("GET /teams/:team/tasks/:task", address, { enabled: dropped && !transcript });
  const [selection, select] = useChangesSelection(id);

  if (!transcript) {
    return (
      <>
        <PageBar title="Task" />
        <Pending query={reason} />
      </>
    );
  }

  const task = transcript.head;
  const close = (): void => select(undefined);
  const toggle = (
    <Button
      look="bar"
      icon={FileDiff}
      aria-expanded={selection !== undefined}
      onClick={() => select(selection ? undefined : {})}
    >
      <span className={task.changes ? "max-md:sr-only" : ""}>Changes</span>
      {task.changes && <DiffStat {...task.changes} />}
    </Button>
  );

  return (
    <div className="flex min-h-0 flex-1">
      <div className="flex min-w-0 flex-1 flex-col">
        <PageBar title={task.title} badge={<StatusIcon {...statusOfTask(task)} />} actions={toggle} />
        <Conversation transcript={transcript} loadOlder={loadOlder} />
      </div>
      {selection && (
        <SidePanel label="Changes" onClose={close}>
          <ChangesPanel task={task} turn={selection.turn} file={selection.file} />
        </SidePanel>
      )}
    </div>
  );
}
