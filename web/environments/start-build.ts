import { navigate } from "wouter/use-browser-location";
import type { Build, Environment } from "../../protocol/environments.ts";
import { client, randomKey } from "../sync/client.ts";
import { refreshEnvironments } from "../sync/queries.ts";

export async function startBuild(team: string, { name }: Environment): Promise<Build> {
  const input = { team, environment: name, idempotencyKey: randomKey() };
  const build = await client.call("POST /teams/:team/environments/:environment/builds", input);
  // A link to one build's log has been followed, and the new build should take its place.
  if (new URLSearchParams(location.search).has("build")) navigate(location.pathname, { replace: true });
  await refreshEnvironments();
  return build;
}
