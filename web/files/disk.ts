import type { Query, UseQueryOptions } from "@tanstack/react-query";
import type { ResponseOf } from "../../protocol/api.ts";
import type { Directory, FileContent } from "../../protocol/files.ts";
import { client } from "../sync/client.ts";
import { queryClient } from "../sync/queries.ts";
import { isWithin, parentOf } from "./paths.ts";

/** Whose files. */
export type Disk = { team: string; task: string };

type Kind = "listing" | "content";

const keyOf = ({ task }: Disk, kind: Kind, path: string): string[] => ["disk", task, kind, path];

// The files' socket says when to read again.
const FOLLOWED = { refetchOnWindowFocus: false, refetchOnReconnect: false };

export function listingQuery(disk: Disk, path: string): UseQueryOptions<Directory> {
  return {
    ...FOLLOWED,
    queryKey: keyOf(disk, "listing", path),
    queryFn: ({ signal }) => client.call("GET /teams/:team/tasks/:task/files", { ...disk, query: { path }, signal }),
  };
}

export function contentQuery(disk: Disk, path: string): UseQueryOptions<FileContent> {
  return {
    ...FOLLOWED,
    queryKey: keyOf(disk, "content", path),
    queryFn: ({ signal }) =>
      client.call("GET /teams/:team/tasks/:task/files/text", { ...disk, query: { path }, signal }),
  };
}

export function contentUrl(disk: Disk, path: string): string {
  return client.url("GET /teams/:team/tasks/:task/files/content", { ...disk, query: { path } });
}

/** Without a version, the file must be new. */
export async function writeText(
  disk: Disk,
  path: string,
  text: string,
  { version, signal }: { version?: string | undefined; signal: AbortSignal },
): Promise<ResponseOf<"PUT /teams/:team/tasks/:task/files/content">> {
  const bytes = new TextEncoder().encode(text);
  const input = { ...disk, query: { path, version }, bytes, signal };
  const saved = await client.call("PUT /teams/:team/tasks/:task/files/content", input);
  const queryKey = keyOf(disk, "content", saved.path);
  await queryClient.cancelQueries({ queryKey });
  queryClient.setQueryData<FileContent>(queryKey, { kind: "text", text, bytes: bytes.length, version: saved.version });
  return saved;
}

const outdated = new Set<Query>();
let rereading = Promise.resolve();

/** One round at a time, so that a file that never stops changing still gets read to its end. */
function reread(disk: Disk, isOutdated: (kind: unknown, path: string) => boolean): Promise<void> {
  for (const query of queryClient.getQueryCache().findAll({ queryKey: ["disk", disk.task] })) {
    const [, , kind, path] = query.queryKey;
    if (isOutdated(kind, String(path))) outdated.add(query);
  }
  rereading = rereading.then(async () => {
    const round = new Set(outdated);
    outdated.clear();
    const predicate = (query: Query): boolean => round.has(query);
    await queryClient.cancelQueries({ predicate });
    await queryClient.invalidateQueries({ predicate });
  });
  return rereading;
}

/** Reads again what a change at these paths can have touched. */
export function rereadPaths(disk: Disk, changed: string[]): Promise<void> {
  return reread(disk, (kind, path) =>
    changed.some((other) => isWithin(path, other) || (kind === "listing" && path === parentOf(other))),
  );
}

/** Reads again these directories, and the files directly in them. */
export function rereadDirectories(disk: Disk, directories: string[]): Promise<void> {
  return reread(disk, (kind, path) => directories.includes(kind === "listing" ? path : parentOf(path)));
}
