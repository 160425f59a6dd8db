import { ChevronRight, File, FileSearch, type LucideIcon, Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import type { FileMatches } from "../../protocol/files.ts";
import { limits } from "../../protocol/limits.ts";
import type { SearchHit } from "../../protocol/search.ts";
import type { TaskSummary } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { HitRow } from "../search/hit-row.tsx";
import { hitHref, useSearch, useSettled } from "../search/use-search.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { taskList } from "../sync/team.ts";
import { taskHref } from "../tasks/addresses.ts";
import { statusOfTask } from "../tasks/status.ts";
import { Keycaps } from "../ui/keycaps.tsx";
import { matchedLetters } from "../ui/matched-letters.tsx";
import { StatusIcon } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";
import { type Action, currentActions } from "./actions.ts";
import { grouped } from "./groups.ts";
import { matching } from "./matching.ts";
import { overlay, paletteTask } from "./overlay.ts";

const FEW = 5;

export type Choice = {
  id: string;
  view: ReactNode;
  refusal?: string | undefined;
  /** It was found for an earlier query, or stands in for what is still being looked for. */
  provisional?: boolean;
  /** It changes what the palette shows, and leaves it open. */
  stays?: boolean;
  run(): void;
};

export type Choices = { groups: { name: string; choices: Choice[] }[]; searching: boolean; error: Error | null };

type LineProps = { icon: LucideIcon | undefined; title: string; refusal?: string | undefined; keys?: string };

function Line({ icon: Icon = ChevronRight, title, refusal, keys }: LineProps): ReactNode {
  return (
    <>
      <Icon className="text-soft" />
      <span className="min-w-0 flex-1">
        <span className="block truncate">{title}</span>
        {refusal && <span className="block text-xs">{refusal}</span>}
      </span>
      {keys && <Keycaps keys={keys} className="pointer-coarse:hidden" />}
    </>
  );
}

function ofAction({ id, icon, title, refusal, keys, run }: Action): Choice {
  return { id, refusal, run, view: <Line icon={icon} title={title} refusal={refusal} keys={keys} /> };
}

function ofTask(task: TaskSummary): Choice {
  const href = taskHref(task.id);
  const view = (
    <>
      <StatusIcon {...statusOfTask(task)} />
      <span className="min-w-0 flex-1 truncate">{task.title}</span>
      <span className="text-xs text-soft">
        <Ago time={task.updatedAt} brief />
      </span>
    </>
  );
  return { id: href, view, run: () => navigate(href) };
}

function ofHit(hit: SearchHit): Choice {
  return { id: hitHref(hit), view: <HitRow hit={hit} />, run: () => navigate(hitHref(hit)) };
}

function ofFile(task: string, { path, indices }: FileMatches["matches"][number]): Choice {
  const letters = matchedLetters([...path], indices);
  const view = (
    <>
      <File className="text-soft" />
      <span className="min-w-0 flex-1 text-soft wrap-anywhere">{letters}</span>
    </>
  );
  return { id: `file:${path}`, view, run: () => navigate(taskHref(task, { panel: "files", file: path })) };
}

type Found = { choices: Choice[]; searching: boolean; error: Error | null };

function useFiles(task: string | undefined, typed: string): Found {
  const query = useSettled(typed);
  const isAsked = task !== undefined && typed !== "";
  const { data, error, isPending, isPlaceholderData } = useRead(
    "GET /teams/:team/tasks/:task/files/search",
    { team: useTeam(), task: task ?? "", query: { query } },
    { enabled: isAsked && query !== "", keepsPrevious: true },
  );
  if (!isAsked) return { choices: [], searching: false, error: null };
  const files = data?.matches.filter(({ kind }) => kind === "file") ?? [];
  const searching = typed !== query || isPending || isPlaceholderData;
  return { choices: files.map((file) => ofFile(task, file)), searching, error };
}

/** What the palette lists for a query. What is known here comes first, so that nothing moves as answers arrive. */
export function useChoices(mode: "commands" | "files", text: string): Choices {
  const query = text.trim().slice(0, limits.searchCharacters);
  const task = useStore(paletteTask);
  const [actions] = useState(() => currentActions().filter(({ keysOnly }) => !keysOnly));
  const [recent] = useState(() => taskList.get()?.tasks ?? []);
  const search = useSearch(mode === "commands" ? query : "");
  const files = useFiles(mode === "files" || task?.awake ? task?.id : undefined, query);
  const searching = search.searching || files.searching;
  const provisional = (choices: Choice[]): Choice[] => choices.map((choice) => ({ ...choice, provisional: searching }));
  if (mode === "files") return { ...files, groups: [{ name: t("Files"), choices: provisional(files.choices) }] };

  // An action's id is English, so it can be found from any keyboard.
  const found = matching(actions, query, ({ title, id }) => `${title} ${id}`);
  const others = recent.filter(({ id }) => query !== "" || id !== task?.id);
  const tasks = matching(others, query, ({ title }) => title)
    .slice(0, FEW)
    .map(ofTask);
  const hits = search.hits.map(ofHit).filter((hit) => !tasks.some(({ id }) => id === hit.id));
  const everywhere: Choice = {
    id: "all-hits",
    view: <Line icon={Search} title={t("Search all tasks for “{query}”", { query })} />,
    run: () => navigate(`/search?${new URLSearchParams({ query })}`),
  };
  const inFiles: Choice = {
    id: "all-files",
    view: <Line icon={FileSearch} title={t("Find files like “{query}”", { query })} />,
    stays: true,
    run: () => overlay.set("files"),
  };
  const commands = grouped(query === "" ? actions : []).map((group) => ({
    ...group,
    choices: group.actions.map(ofAction),
  }));
  const groups = [
    { name: t("Commands"), choices: query === "" ? [] : found.map(ofAction) },
    { name: query === "" ? t("Recent tasks") : t("Tasks"), choices: tasks },
    ...commands,
    { name: t("Files"), choices: provisional(files.choices.slice(0, FEW)) },
    { name: t("In titles and messages"), choices: provisional(hits.slice(0, 2 * FEW)) },
    { name: t("More"), choices: query === "" ? [] : provisional(task ? [everywhere, inFiles] : [everywhere]) },
  ];
  return { groups, searching, error: search.error };
}
