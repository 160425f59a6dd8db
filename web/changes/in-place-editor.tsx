import { type ReactNode, useMemo, useState } from "react";
import { shortPath } from "../../protocol/paths.ts";
import type { Task } from "../../protocol/tasks.ts";
import { useFileActions } from "../files/file-actions.tsx";
import { FileView } from "../files/file-view.tsx";
import { t } from "../language/text.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";

type InPlaceProps = { task: Task; path: string; line: number; onClose(): void };

/** The files panel's editor, above a file's diff. Unsaved edits are kept when it closes, as they are there. */
export default function InPlaceEditor({ task, path, line: first, onClose }: InPlaceProps): ReactNode {
  const team = useTeam();
  const disk = useMemo(() => ({ team, task: task.id }), [team, task.id]);
  const [line, setLine] = useState<number | undefined>(first);
  const ignore = (): void => {};
  const actions = useFileActions(task, disk, { onMade: ignore, onDeleted: onClose });
  return (
    <div data-files className="flex h-[min(28rem,60dvh)] flex-col border-b">
      <FileView
        task={task}
        disk={disk}
        path={shortPath(task.repository, path)}
        line={line}
        actions={actions}
        onLine={setLine}
        onSettled={ignore}
      />
      <Button look="quiet" className="w-full rounded-none border-t" onClick={onClose}>
        {t("Close the editor")}
      </Button>
      {actions.overlay}
    </div>
  );
}
