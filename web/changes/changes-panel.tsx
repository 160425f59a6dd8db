import { Download, FileDiff } from "lucide-react";
import type { ReactNode } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useTaskView } from "../tasks/addresses.ts";
import { buttonClass } from "../ui/button.tsx";
import { Select } from "../ui/field.tsx";
import { Empty, Pending } from "../ui/placeholder.tsx";
import { FileDiffs } from "./file-diffs.tsx";

function NoChanges({ task, turn }: { task: Task; turn: number | undefined }): ReactNode {
  const isRunning = task.status !== "idle" && (turn ?? task.turn.number) === task.turn.number;
  const settled = turn
    ? t("Turn {number} changed no file.", { number: turn })
    : t("No file differs from the base branch.");
  return (
    <Empty icon={FileDiff} title={isRunning ? t("No changes yet") : t("No changes")}>
      {isRunning ? t("The diff appears when the turn ends.") : settled}
    </Empty>
  );
}

export default function ChangesPanel({ task }: { task: Task }): ReactNode {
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
  const changed = changes?.parts?.flatMap(({ repository, bytes }) => (bytes > 0 ? repository : []));
  const patches = changes?.patch ? (changed ?? [undefined]) : [];

  return (
    <>
      <div className="flex shrink-0 flex-wrap items-center gap-1 px-2 max-md:order-last max-md:border-t md:border-b md:py-1">
        <h2 className="sr-only">{t("Changes")}</h2>
        <span className="mr-auto flex">
          <Select
            aria-label={t("Changes of")}
            value={turn ?? ""}
            onChange={(event) =>
              show({ panel: "changes", turn: Number(event.target.value) || undefined }, { replace: true })
            }
          >
            <option value="">{t("Whole task")}</option>
            {Array.from({ length: task.turn.number }, (_, index) => index + 1).map((number) => (
              <option key={number} value={number}>
                {t("Turn {number}", { number })}
              </option>
            ))}
          </Select>
        </span>
        {patches.map((repository) => (
          <a
            key={repository ?? ""}
            href={client.url("GET /teams/:team/tasks/:task/diff", { ...address, query: { turn, repository } })}
            download={`${[task.id, repository, turn && `turn-${turn}`].filter(Boolean).join("-")}.patch`}
            aria-label={repository ? undefined : t("Download the patch")}
            title={t("Download the patch")}
            className={buttonClass("quiet", repository ? "text" : "icon")}
          >
            <Download />
            {repository}
          </a>
        ))}
      </div>
      {changes && <FileDiffs key={turn} address={address} changes={changes} file={file} />}
      {!changes && (turns ? <NoChanges task={task} turn={turn} /> : <Pending query={history} />)}
    </>
  );
}
