import { Archive, ArchiveRestore, History, SearchX } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { TaskSummary } from "../../protocol/tasks.ts";
import { PageBar } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { nameOfPlace } from "../projects/rows.ts";
import { useAddressFields } from "../search/address-fields.ts";
import type { Listing, LiveList } from "../sync/live-list.ts";
import { useStore } from "../sync/store.ts";
import { keepLive, newList, outline } from "../sync/team.ts";
import { changeTask } from "../tasks/change-task.ts";
import { type Errands, useErrands } from "../tasks/errands.tsx";
import { MoreRow } from "../tasks/more-row.tsx";
import { unlessIdle } from "../tasks/status.ts";
import { TaskLink } from "../tasks/task-row.tsx";
import { WindowedList } from "../tasks/windowed-list.tsx";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { Empty, Loading } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { FilterBar } from "./filter-bar.tsx";
import { type Filters, listFilterOf, NO_FILTERS } from "./filters.ts";

const COLUMN = "mx-auto w-full max-w-4xl";
const ROW_REM = 3.375;
const heightOf = (): number => ROW_REM;

/** While new filters are being read, the listing still has the tasks of the ones before. */
function useHistory(team: string, filters: Filters): [LiveList, Listing] {
  const key = JSON.stringify(filters);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the key stands for the filters
  const list = useMemo(() => newList(team, listFilterOf(filters, Date.now())), [team, key]);
  const listing = useStore(list.store);
  useEffect(() => keepLive(list), [list]);
  useEffect(() => list.ensure());
  const [shown, setShown] = useState(listing.tasks);
  if ((listing.tasks || listing.error) && listing.tasks !== shown) setShown(listing.tasks);
  return [list, { ...listing, tasks: shown }];
}

function HistoryRow({ task, tabIndex, errands }: { task: TaskSummary; tabIndex: number; errands: Errands }): ReactNode {
  const place = nameOfPlace(task, useStore(outline));
  const readOnly = useWorkRefusal();
  const { title, archived } = task;
  return (
    <div className={`${COLUMN} flex items-center gap-1 px-2 py-px md:px-8`}>
      <TaskLink task={task} place={place} tabIndex={tabIndex} className="h-full md:px-2.5" />
      <Button
        look="quiet"
        icon={archived ? ArchiveRestore : Archive}
        label={archived ? t("Restore {title}", { title }) : t("Archive {title}", { title })}
        refusal={readOnly ?? unlessIdle(task)}
        tabIndex={tabIndex}
        onClick={() => errands.run(changeTask(errands.team, task.id, { archived: !archived }))}
      />
    </div>
  );
}

function NoTasks({ isFiltered }: { isFiltered: boolean }): ReactNode {
  return isFiltered ? (
    <Empty icon={SearchX} title={t("No task matches")}>
      {t("Change or clear the filters.")}
    </Empty>
  ) : (
    <Empty icon={History} title={t("No tasks yet")}>
      {t("Your tasks and the shared ones are listed here, also once they are archived.")}
    </Empty>
  );
}

export default function HistoryPage(): ReactNode {
  const [errands, shown] = useErrands();
  const [filters, setFilters] = useAddressFields(NO_FILTERS);
  const [list, listing] = useHistory(errands.team, filters);
  const { tasks, next, error, stale } = listing;
  const hasEnd = next !== null || error !== null;
  const rows = useMemo(
    (): { key: string; task?: TaskSummary }[] => [
      ...(tasks ?? []).map((task) => ({ key: task.id, task })),
      ...(hasEnd ? [{ key: "end" }] : []),
    ],
    [tasks, hasEnd],
  );

  return (
    <>
      <PageBar title={t("History")} />
      <div className={`${COLUMN} px-4 pt-4 pb-2 md:px-8 md:pt-6`}>
        <FilterBar filters={filters} busy={stale && !error && tasks !== undefined} onChange={setFilters} />
      </div>
      {!tasks &&
        (error ? (
          <div className="mx-auto w-full max-w-xl p-4">
            <ErrorNote error={error} retry={() => list.more()} />
          </div>
        ) : (
          <Loading />
        ))}
      {tasks && rows.length === 0 && <NoTasks isFiltered={Object.values(filters).some(Boolean)} />}
      {tasks && rows.length > 0 && (
        <WindowedList
          key={JSON.stringify(filters)}
          aria-label={t("Tasks")}
          rows={rows}
          heightOf={heightOf}
          className="pb-6"
          onShow={(inView) => !error && inView.some((row) => !row.task) && list.more()}
        >
          {({ task }, tabIndex) =>
            task ? (
              <HistoryRow task={task} tabIndex={tabIndex} errands={errands} />
            ) : (
              <div className={`${COLUMN} flex items-center px-2 md:px-8`}>
                <MoreRow listing={listing} tabIndex={tabIndex} onMore={() => list.more()} />
              </div>
            )
          }
        </WindowedList>
      )}
      {shown}
    </>
  );
}
