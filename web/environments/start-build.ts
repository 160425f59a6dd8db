import type { Build, Environment } from "../../protocol/environments.ts";
import { client, randomKey } from "../sync/client.ts";
import { refreshEnvironments } from "../sync/queries.ts";

export async function startBuild(team: string, { name }: Environment): Promise<Build> {
  const input = { team, environment: name, idempotencyKey: randomKey() };
  const build = await client.call("POST /teams/:team/environments/:environment/builds", input);
  await refreshEnvironments();
  return build;
}
