import { useEffect } from "react";
import type { Environment } from "../../protocol/environments.ts";
import { defaultSettings } from "../../protocol/presets.ts";
import type { Outline, Project } from "../../protocol/projects.ts";
import type { ModelChoice, TaskSettings } from "../../protocol/settings.ts";
import type { Start } from "../composer/draft.ts";
import { amongListed, isFullAccess } from "../composer/settings.ts";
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

const rememberedDefaults = savedStores<TaskSettings>("defaults", defaultSettings);

/** The settings that the configuration gives a new task, or those that this browser last saw. */
export function useDefaults({ environment, shared }: Start): TaskSettings {
  const team = useTeam();
  const last = rememberedDefaults(`${team}:${environment}:${shared}`);
  // A saved configuration is announced as a change of the environments.
  const anew = String(useRead("GET /teams/:team/environments", { team }).dataUpdatedAt);
  const route = "GET /teams/:team/environments/:environment/defaults";
  const { data } = useRead(
    route,
    { team, environment, query: { shared: String(shared) } },
    { enabled: environment !== "", anew },
  );
  useEffect(() => data && last.set(data), [data, last]);
  return data ?? last.get();
}

export type Resolved = {
  start: Start;
  /** What the task will get: the person's choices over the defaults. */
  settings: TaskSettings;
  project: Project | undefined;
  environment: Published | undefined;
};

/** Fills in the defaults, and drops what a saved draft names but the team no longer has. */
export function resolveStart(wanted: Start, places: Places, defaults = defaultSettings): Resolved {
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
  const { model, effort, plan = false, memory } = wanted.settings;
  const permissions =
    isFullAccess(wanted.settings) && !wanted.wantsFullAccess ? undefined : wanted.settings.permissions;
  const models = environment?.models ?? [];
  const settings = amongListed(
    {
      permissions: permissions ?? defaults.permissions,
      model: models.find(({ id }) => id === model)?.id ?? defaults.model,
      effort: effort ?? defaults.effort,
      plan,
    },
    models,
  );
  const start = {
    project: project?.id ?? "",
    group: group?.id ?? "",
    directory: project?.directories.find((path) => path === wanted.directory) ?? project?.directories[0] ?? "",
    environment: environment?.name ?? "",
    branch: wanted.branch.trim(),
    settings: {
      permissions,
      model: model && model === settings.model ? model : undefined,
      effort: effort ? settings.effort : undefined,
      plan,
      memory,
    },
    wantsFullAccess: wanted.wantsFullAccess,
    goal: wanted.goal,
    judging: wanted.judging,
    shared: wanted.shared,
  };
  return { start, settings, project, environment };
}
