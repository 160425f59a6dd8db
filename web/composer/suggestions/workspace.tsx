import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { FileCode, Folder, Sparkles } from "lucide-react";
import { messageOf } from "../../../protocol/errors.ts";
import type { FileMatches, Skills } from "../../../protocol/files.ts";
import type { Reference } from "../../../protocol/messages.ts";
import { t } from "../../language/text.ts";
import { useSettled } from "../../search/use-search.ts";
import { client } from "../../sync/client.ts";
import { isConnectionFailure, withDeadline } from "../../sync/commands.ts";
import { useTeam } from "../../sync/session.ts";
import { matchedLetters } from "../../ui/matched-letters.tsx";
import type { Offer, Subject, Suggestion } from "./suggestion.ts";

type Workspace = NonNullable<Subject["workspace"]>;

function searchFiles(team: string, workspace: Workspace, query: string, signal: AbortSignal): Promise<FileMatches> {
  const call = { team, query: { query }, signal };
  return "task" in workspace
    ? client.call("GET /teams/:team/tasks/:task/files/search", { ...call, ...workspace })
    : client.call("GET /teams/:team/environments/:environment/files/search", { ...call, ...workspace });
}

function listSkills(team: string, workspace: Workspace, signal: AbortSignal): Promise<Skills> {
  return "task" in workspace
    ? client.call("GET /teams/:team/tasks/:task/skills", { team, signal, ...workspace })
    : client.call("GET /teams/:team/environments/:environment/skills", { team, signal, ...workspace });
}

function failure(error: Error): Offer {
  return { suggestions: [], note: isConnectionFailure(error) ? t("Slipway is out of reach.") : messageOf(error) };
}

function fileSuggestion({ path, kind, indices }: FileMatches["matches"][number]): Suggestion {
  const characters = [...path];
  const nameStart = characters.lastIndexOf("/") + 1;
  const isDirectory = kind === "directory";
  return {
    id: path,
    icon: isDirectory ? Folder : FileCode,
    label: matchedLetters(characters.slice(nameStart), indices, nameStart),
    detail: matchedLetters(characters.slice(0, nameStart), indices, 0),
    outcome: { type: "refer", reference: { kind: "file", path: isDirectory ? `${path}/` : path } },
  };
}

export function useFiles(typed: string, { workspace }: Subject): Offer {
  const team = useTeam();
  const query = useSettled(typed);
  const { data, error, isFetching, isPlaceholderData } = useQuery({
    queryKey: ["mentionable files", team, workspace, query],
    queryFn: () => workspace && withDeadline((signal) => searchFiles(team, workspace, query, signal)),
    enabled: workspace !== undefined && query !== "",
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
  });
  if (!workspace) return { suggestions: [], note: t("Publish an environment first.") };
  if (typed === "") return { suggestions: [], note: t("Type a part of a file's name.") };
  const stale = typed !== query || isFetching || isPlaceholderData;
  if (error && !stale) return failure(error);
  return { suggestions: data?.matches.map(fileSuggestion) ?? [], stale, note: t("No file matches.") };
}

function skillSuggestion({
  name,
  description,
  path,
}: {
  name: string;
  description: string;
  path?: string;
}): Suggestion {
  const reference: Reference = path ? { kind: "skill", name, path } : { kind: "plugin", name };
  return { id: path ?? name, icon: Sparkles, label: name, detail: description, outcome: { type: "refer", reference } };
}

export function useSkills(typed: string, { workspace }: Subject): Offer {
  const team = useTeam();
  const { data, error, isFetchedAfterMount } = useQuery({
    queryKey: ["mentionable skills", team, workspace],
    queryFn: () => workspace && withDeadline((signal) => listSkills(team, workspace, signal)),
    enabled: workspace !== undefined,
  });
  if (!workspace) return { suggestions: [], note: t("Publish an environment first.") };
  if (error && !data) return failure(error);
  const place = ({ name }: { name: string }): number => name.toLowerCase().indexOf(typed.toLowerCase());
  const suggestions = [...(data?.skills ?? []), ...(data?.plugins ?? [])]
    .filter((skill) => place(skill) >= 0)
    .sort((one, other) => place(one) - place(other))
    .map(skillSuggestion);
  const note = typed ? t("No skill matches.") : t("There are no skills. Add them to .agents/skills in the repository.");
  return { suggestions, stale: !isFetchedAfterMount, note };
}
