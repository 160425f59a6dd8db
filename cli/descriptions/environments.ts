import type { Base, Environment } from "../../protocol/environments.ts";
import { table } from "../terminal.ts";

export const SCRIPTED = "scripted model";

export function labelled(environment: string, scriptedModel: boolean): string {
  return scriptedModel ? `${environment} (${SCRIPTED})` : environment;
}

export function describeBase({ branch, commit }: Base): string {
  return commit ? `${branch} at ${commit.slice(0, 10)}` : `${branch}, which has no commit yet`;
}

export function environmentTable(environments: Environment[]): string {
  const rows = environments.map(({ name, draft, draftBuilt, newestBuild, published, standby, members }) => [
    labelled(name, published?.scriptedModel ?? draft.scriptedModel),
    published ? `build ${published.number}` : "no",
    newestBuild ? `${newestBuild.number} ${newestBuild.status}${draftBuilt ? "" : "; draft changed since"}` : "none",
    standby?.status ?? "none",
    members === null ? "team" : "limited",
    draft.repositories.map(({ url }) => url).join(", "),
  ]);
  return table([["NAME", "PUBLISHED", "NEWEST BUILD", "STANDBY", "ACCESS", "REPOSITORY"], ...rows]);
}
