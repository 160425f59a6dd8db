import { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import { NO_REPOSITORY } from "../../protocol/environments.ts";
import type { NetworkMode } from "../../protocol/network.ts";
import type { Site } from "../site.ts";
import { bareGround } from "../snapshots/snapshots.ts";
import { Workspace } from "../snapshots/workspace.ts";
import type { Supply } from "../values/supply.ts";

/** One with no repository and no setup. */
export function emptyWorkspace(
  site: Site,
  team: string,
  supply?: Supply,
  taskNetwork?: NetworkMode,
): Promise<Workspace> {
  const build = { team, id: "empty", environment: "", spec: EnvironmentSpec.parse({ repositories: [], taskNetwork }) };
  return Workspace.on(site, build, bareGround(NO_REPOSITORY, [], undefined), { supply });
}
