import type { BuildOrder, Home, Question, Work } from "../../protocol/fleet.ts";
import type { Snapshot } from "../../protocol/layers.ts";
import { isLocalRepository } from "../../protocol/repositories.ts";
import { describeResource, type Profile, RESOURCES, type Resources } from "../../protocol/runners.ts";

/** What placement has to know of a piece of work. */
export type Needs = {
  build: string;
  labels: string[];
  resources: Partial<Resources>;
  container: boolean;
  localRepositories: boolean;
  snapshot?: Snapshot | undefined;
  /** The oldest Codex that can read what the build and the thread hold. */
  codex?: string | undefined;
  home?: Home | undefined;
  /** Without a snapshot, only the runner that made the build can start on it. */
  only?: string | undefined;
};

export type Candidate = { id: string; labels: string[]; profile: Profile };

const isOlder = (version: string, than: string): boolean => version.localeCompare(than, "en", { numeric: true }) < 0;

export function needsOfBuild({ id, spec, snapshot }: BuildOrder): Needs {
  const { runnerLabels: labels = [], resources = {}, image, repositories } = spec;
  return {
    build: id,
    labels,
    resources,
    container: snapshot ? snapshot.launcher === "container" : Boolean(image) || Object.keys(resources).length > 0,
    localRepositories: repositories.some(({ url }) => isLocalRepository(url)),
    snapshot,
    codex: snapshot?.codex,
  };
}

/** A question about a build goes to a runner that could work on it. */
export function buildAskedAbout(question: Question): BuildOrder | undefined {
  if (question.ask === "lookUp") return question.served.build;
  if (question.ask === "inspect") return question.served?.build;
  return question.ask === "propose" ? question.build : undefined;
}

export function needsOf(work: Work): Needs {
  const needs = needsOfBuild(work.build);
  if (work.kind === "build") return needs;
  const { home, save } = work;
  return { ...needs, home, codex: save?.codex ?? needs.codex, only: needs.snapshot ? undefined : home?.runner };
}

/** What a runner would have to have for this work, and has not. Each completes "It needs a runner with …". */
export function lacks({ id, labels, profile }: Candidate, needs: Needs): string[] {
  const { snapshot, codex } = needs;
  const isOnHost = snapshot?.launcher === "embedded";
  const hasSystem = profile.launcher === "embedded" && (profile.system === snapshot?.base || id === snapshot?.builtBy);
  const tooMuch = RESOURCES.flatMap((resource) => {
    const wanted = needs.resources[resource];
    return wanted && profile.ceilings && wanted > profile.ceilings[resource] ? describeResource(resource, wanted) : [];
  });
  return [
    needs.only !== undefined && needs.only !== id && "its build's files, which only one runner has",
    needs.container && profile.launcher !== "container" && "the container launcher",
    isOnHost && !hasSystem && `the embedded launcher on ${snapshot.base}`,
    snapshot && snapshot.architecture !== profile.architecture && `an ${snapshot.architecture} processor`,
    codex && isOlder(profile.codex, codex) && `Codex ${codex} or later`,
    needs.localRepositories && !profile.localRepositories && "the operator's local repositories",
    ...needs.labels.filter((label) => !labels.includes(label)).map((label) => `the label "${label}"`),
    ...tooMuch.map((amount) => `room for ${amount}`),
  ].filter((lack) => typeof lack === "string");
}
