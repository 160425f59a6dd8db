import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { limits } from "../../protocol/limits.ts";
import type { SearchHit } from "../../protocol/search.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { taskHref } from "../tasks/addresses.ts";

const ROUTE = "GET /teams/:team/search";
export const TYPING_PAUSE_MS = 120;

export type Search = {
  /** Empty for an empty query. While `searching`, those of the query before. */
  hits: SearchHit[];
  searching: boolean;
  error: Error | null;
  retry(): void;
  /** Reads the next page, if there is one. */
  more: (() => void) | undefined;
};

/** Searches titles and messages, in all tasks or in one. */
export function useHits(text: string, task?: string): Search {
  const team = useTeam();
  const query = text.trim().slice(0, limits.searchCharacters);
  const isAsked = query !== "";
  const result = useInfiniteQuery({
    queryKey: [ROUTE, team, query, task],
    queryFn: ({ pageParam, signal }) =>
      client.call(ROUTE, { team, signal, query: { query, task, cursor: pageParam || undefined } }),
    initialPageParam: "",
    getNextPageParam: (page) => page.next,
    enabled: isAsked,
    placeholderData: isAsked ? keepPreviousData : undefined,
  });
  const searching = isAsked && (result.isPending || result.isPlaceholderData);
  return {
    hits: result.data?.pages.flatMap((page) => page.hits) ?? [],
    searching,
    error: result.error,
    retry: () => void result.refetch(),
    more: result.hasNextPage && !searching ? () => void result.fetchNextPage({ cancelRefetch: false }) : undefined,
  };
}

/** The text as it was when typing last paused. */
export function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

/** Searches as a person types, whenever they pause. */
export function useSearch(text: string): Search {
  const settled = useSettled(text);
  const isBlank = text.trim() === "";
  const search = useHits(isBlank ? "" : settled);
  return { ...search, searching: search.searching || (!isBlank && text !== settled) };
}

/** Opens the task at the hit. It also tells hits apart. */
export function hitHref({ task, position }: SearchHit): string {
  return taskHref(task.id, { entry: position ?? undefined });
}
