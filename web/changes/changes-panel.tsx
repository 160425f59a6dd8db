import { Download, FileDiff, X } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { client } from "../sync/client.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useTaskView } from "../tasks/addresses.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Select } from "../ui/field.tsx";
import { Empty, Pending } from "../ui/placeholder.tsx";
import { FileDiffs } from "./file-diffs.tsx";

function NoChanges({ task, turn }: { task: Task; turn: number | undefined }): ReactNode {
  const isRunning = task.status !== "idle" && (turn ?? task.turn.number) === task.turn.number;
  const settled = turn ? `Turn ${turn} changed no file.` : "No file differs from the base branch.";
  return (
    <Empty icon={FileDiff} title={isRunning ? "No changes yet" : "No changes"}>
      {isRunning ? "The diff appears when the turn ends." : settled}
    </Empty>
  );
}

function ChangesPanel({ task }: { task: Task }): ReactNode {
  const team = useTeam();
  const [{ turn, file }, show] = useTaskView(task.id);
  const isEarlier = turn !== undefined && turn < task.turn.number;
  const history = useRead(
    "GET /teams/:team/tasks/:task",
    { team, task: task.id },
    { enabled: isEarlier, version: `turn ${task.turn.number}` },
  );
  const turns = isEarlier ? history.data?.turns : [task.turn];
  const changes = turn === undefined ? task.changes : turns?.find(({ number }) => number === turn)?.changes;
  const address = { team, task: task.id, query: { turn } };

  return (
    <>
      <div className="flex h-bar shrink-0 items-center gap-1 border-b pr-2 pl-4">
        <h2 className="mr-1 font-medium">Changes</h2>
        <span className="mr-auto flex text-soft">
          <Select
            aria-label="Changes of"
            value={turn ?? ""}
            onChange={(event) =>
              show({ panel: "changes", turn: Number(event.target.value) || undefined }, { replace: true })
            }
          >
            <option value="">Whole task</option>
            {Array.from({ length: task.turn.number }, (_, index) => index + 1).map((number) => (
              <option key={number} value={number}>
                Turn {number}
              </option>
            ))}
          </Select>
        </span>
        {changes?.patch && (
          <a
            href={client.url("GET /teams/:team/tasks/:task/diff", address)}
            download={`${task.id}${turn ? `-turn-${turn}` : ""}.patch`}
            aria-label="Download the patch"
            title="Download the patch"
            className={buttonClass("quiet", "icon")}
          >
            <Download />
          </a>
        )}
        <Button look="quiet" icon={X} label="Close the changes" onClick={() => show({})} />
      </div>
      {changes && <FileDiffs key={turn} address={address} changes={changes} file={file} />}
      {!changes && (turns ? <NoChanges task={task} turn={turn} /> : <Pending query={history} />)}
    </>
  );
}

export default memo(ChangesPanel);
