import { Columns2, Download, FileDiff } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import type { Changes, Scope } from "../../protocol/changes.ts";
import type { Task } from "../../protocol/tasks.ts";
import { Decision } from "../delivery/decision.tsx";
import { Standing } from "../delivery/standing.tsx";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useRead } from "../sync/queries.ts";
import { savedStores } from "../sync/saved.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { useTaskView } from "../tasks/addresses.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Select } from "../ui/field.tsx";
import { useRoomForSidebar } from "../ui/media.ts";
import { Empty, Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { FileDiffs } from "./file-diffs.tsx";
import { type DiffAddress, isWholeTask } from "./source.ts";
import { useBench } from "./viewed.ts";

const layout = savedStores("diff-layout", { isSplit: false })("device");

function NoChanges({ task, turn, edit }: Scope & { task: Task }): ReactNode {
  const isRunning = !edit && task.status !== "idle" && (turn ?? task.turn.number) === task.turn.number;
  const settled = turn
    ? t("Turn {number} changed no file.", { number: turn })
    : t("No file differs from the base branch.");
  return (
    <Empty icon={FileDiff} title={isRunning ? t("No changes yet") : t("No changes")}>
      {isRunning ? t("The diff appears when the turn ends.") : edit ? t("This edit changed no file.") : settled}
    </Empty>
  );
}

function PatchLinks({ address, changes }: { address: DiffAddress; changes: Changes }): ReactNode {
  const { task, query } = address;
  const changed = changes.parts?.flatMap(({ repository, bytes }) => (bytes > 0 ? repository : []));
  return (changed ?? [undefined]).map((repository) => (
    <a
      key={repository ?? ""}
      href={client.url("GET /teams/:team/tasks/:task/diff", { ...address, query: { ...query, repository } })}
      download={`${[task, repository, query.turn && `turn-${query.turn}`, query.edit].filter(Boolean).join("-")}.patch`}
      aria-label={repository ? undefined : t("Download the patch")}
      title={t("Download the patch")}
      className={buttonClass("quiet", repository ? "text" : "icon")}
    >
      <Download />
      {repository}
    </a>
  ));
}

/** The one screen on which a task is accepted or refused: what the checks say, the diff, and what can be done with it. */
export default function ChangesPanel({ task }: { task: Task }): ReactNode {
  const team = useTeam();
  const [{ turn, edit, file }, show] = useTaskView(task.id);
  const isWide = useRoomForSidebar();
  const isSplit = useStore(layout).isSplit && isWide;
  const [bench, markFailure] = useBench(task);
  const isPast = edit !== undefined || (turn !== undefined && turn < task.turn.number);
  const version = `${task.turn.number} ${edit && task.tree}`;
  const history = useRead(
    "GET /teams/:team/tasks/:task",
    { team, task: task.id },
    { enabled: isPast, version, keepsPrevious: true },
  );
  const known = isPast ? history.data : { turns: [task.turn], edits: [] };
  const step = edit ? known?.edits.find(({ id }) => id === edit) : known?.turns.find(({ number }) => number === turn);
  const address = useMemo(
    (): DiffAddress => ({ team, task: task.id, query: edit ? { edit } : { turn } }),
    [team, task.id, turn, edit],
  );
  const changes = isWholeTask(address) ? task.changes : step?.changes;
  const blob = changes?.patch ?? null;
  const source = useMemo(() => ({ address, blob, isSplit, bench }), [address, blob, isSplit, bench]);

  return (
    <>
      <div className="flex shrink-0 flex-wrap items-center gap-1 border-b px-2 md:py-1">
        <h2 className="sr-only">{t("Changes")}</h2>
        <span className="mr-auto flex">
          <Select
            aria-label={t("Changes of")}
            value={edit ? "edit" : (turn ?? "")}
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
            {edit && <option value="edit">{t("One edit")}</option>}
          </Select>
        </span>
        {isWide && (
          <Button
            look="quiet"
            icon={Columns2}
            label={t("Side by side")}
            aria-pressed={isSplit}
            className="aria-pressed:bg-selected aria-pressed:text-ink"
            onClick={() => layout.set({ isSplit: !isSplit })}
          />
        )}
        {changes?.patch && <PatchLinks address={address} changes={changes} />}
      </div>
      <div key={edit ?? turn} className="relative min-h-0 flex-1 overflow-y-auto">
        {task.base && <Standing task={task} isBrief={!isWholeTask(address)} />}
        {changes && <FileDiffs source={source} changes={changes} file={file} />}
        {!changes && (known ? <NoChanges task={task} turn={turn} edit={edit} /> : <Pending query={history} />)}
      </div>
      <ErrorNote error={markFailure} />
      {task.base && <Decision task={task} />}
    </>
  );
}
