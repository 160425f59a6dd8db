import { useEffect } from "react";
import type { Environment } from "../../protocol/environments.ts";
import type { Outline, Project } from "../../protocol/projects.ts";
import type { ModelChoice } from "../../protocol/settings.ts";
import type { Start } from "../composer/draft.ts";
import { amongListed } from "../composer/settings.ts";
import { useRead } from "../sync/queries.ts";
import { savedStores } from "../sync/saved.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { outline } from "../sync/team.ts";

export type Published = { name: string; scriptedModel: boolean; models: ModelChoice[] };

/** Where a task can start. Null until this browser has heard. */
export type Places = { environments: Published[] | null; outline: Outline | null };

const remembered = savedStores<Places>("places", { environments: null, outline: null });

/** The places as they are, or as this browser last saw them, so that a task can be written offline. */
export function usePlaces(all: Environment[] | undefined): Places {
  const last = remembered(useTeam()).get();
  const environments = all?.flatMap(({ name, published }) =>
    published ? { name, scriptedModel: published.scriptedModel, models: published.models } : [],
  );
  return { environments: environments ?? last.environments, outline: useStore(outline) ?? last.outline };
}

/** Remembers the places on every page: a phone may only ever have opened a task when it goes offline. */
export function PlacesKeeper(): null {
  const team = useTeam();
  const places = usePlaces(useRead("GET /teams/:team/environments", { team }).data?.environments);
  useEffect(() => remembered(team).set(places));
  return null;
}

export function knowsEnvironments(team: string): boolean {
  return remembered(team).get().environments !== null;
}

export type Resolved = { start: Start; project: Project | undefined; environment: Published | undefined };

/** Fills in the defaults, and drops what a saved draft names but the team no longer has. */
export function resolveStart(wanted: Start, places: Places): Resolved {
  const environments = places.environments ?? [];
  const named = (name: string | null | undefined): Published | undefined =>
    environments.find((one) => one.name === name);
  const project = places.outline?.projects.find(({ id }) => id === wanted.project);
  const group = project ? undefined : places.outline?.groups.find(({ id }) => id === wanted.group);
  const environment =
    named(wanted.environment) ??
    named(project?.environment) ??
    environments.find(({ scriptedModel }) => !scriptedModel) ??
    environments[0];
  const start = {
    project: project?.id ?? "",
    group: group?.id ?? "",
    directory: project?.directories.find((path) => path === wanted.directory) ?? project?.directories[0] ?? "",
    environment: environment?.name ?? "",
    branch: wanted.branch.trim(),
    settings: amongListed(wanted.settings, environment?.models ?? []),
    goal: wanted.goal,
    judging: wanted.judging,
    shared: wanted.shared,
  };
  return { start, project, environment };
}
