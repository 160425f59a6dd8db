import { useInfiniteQuery } from "@tanstack/react-query";
import { Download, MessageSquare, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import type { Entry } from "../../protocol/journal.ts";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { useAddressFields } from "../search/address-fields.ts";
import { Rows } from "../settings/rows.tsx";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { taskList } from "../sync/team.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { FilterSelect } from "../ui/filter-select.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";

const GIST_CHARACTERS = 200;

function EventRow({ entry }: { entry: Entry }): ReactNode {
  const { position, body, text, whole } = entry;
  const summary = (
    <>
      <span className="min-w-6 shrink-0 text-xs tabular-nums">{position}</span>
      <code className="max-w-1/2 shrink-0 truncate text-xs text-ink">
        {body.kind === "item" ? body.item.type : body.kind}
      </code>
      <span className="min-w-0 flex-1 truncate">{text.slice(0, GIST_CHARACTERS)}</span>
    </>
  );
  return (
    <li className="px-3">
      <Disclosure summary={summary}>
        {whole && <p className="pb-1 text-xs text-soft">{t("This entry was cut for its size.")}</p>}
        <pre className="pb-3 font-mono text-xs whitespace-pre-wrap wrap-anywhere">{JSON.stringify(entry, null, 2)}</pre>
      </Disclosure>
    </li>
  );
}

function Events({ task }: { task: string }): ReactNode {
  const team = useTeam();
  const query = useInfiniteQuery({
    queryKey: ["raw events", team, task],
    initialPageParam: 0,
    queryFn: ({ pageParam, signal }) =>
      client.call("GET /teams/:team/tasks/:task/entries", {
        team,
        task,
        query: { before: pageParam || undefined },
        signal,
      }),
    getNextPageParam: ({ entries: [oldest] }) => (oldest && oldest.position > 1 ? oldest.position : undefined),
  });
  if (!query.data) return <Pending query={query} />;
  const entries = query.data.pages.toReversed().flatMap((page) => page.entries);
  return (
    <>
      <div className="flex flex-wrap gap-2">
        <a
          href={client.url("GET /teams/:team/tasks/:task/events", { team, task })}
          download
          className={buttonClass("plain")}
        >
          <Download />
          {t("Download all as JSON Lines")}
        </a>
        <Button icon={RotateCw} busy={query.isRefetching} onClick={() => query.refetch()}>
          {t("Refresh")}
        </Button>
        {query.hasNextPage && (
          <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
            {t("Show earlier events")}
          </Button>
        )}
      </div>
      <ErrorNote error={query.error} />
      <Rows label={t("Raw events")} empty={t("This task has no events yet.")}>
        {entries.map((entry) => (
          <EventRow key={entry.position} entry={entry} />
        ))}
      </Rows>
    </>
  );
}

export function RawEvents(): ReactNode {
  const [{ task }, change] = useAddressFields({ task: "" });
  const recent = useStore(taskList)?.tasks ?? [];
  return (
    <Section title={t("Raw events")} description={t("A task's entries, with Codex's items as it sent them.")}>
      {recent.length === 0 && !task ? (
        <p className="text-soft">{t("There is no task to look into yet.")}</p>
      ) : (
        <div className="flex">
          <FilterSelect
            label={t("Task")}
            icon={MessageSquare}
            any={t("Choose a task")}
            options={recent.map(({ id, title }) => [id, title])}
            value={task}
            onValue={(id) => change({ task: id })}
          />
        </div>
      )}
      {task && <Events key={task} task={task} />}
    </Section>
  );
}
