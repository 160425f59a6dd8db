import type { Build, Environment } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { followJournal } from "../../protocol/follow.ts";
import { sample } from "../../protocol/sample.ts";
import { publish } from "../environments/publishing.tsx";
import { startBuild } from "../environments/start-build.ts";
import { isUnderWay } from "../environments/status.ts";
import { client } from "../sync/client.ts";
import { watchSocket } from "../sync/sockets.ts";

export function findSample(environments: Environment[]): Environment | undefined {
  return environments.find(({ draft }) => draft.scriptedModel && draft.repositories[0]?.url === sample.repositoryUrl);
}

function createSample(team: string, environments: Environment[]): Promise<Environment> {
  const taken = new Set(environments.map(({ name }) => name));
  let name: string = sample.environment;
  for (let number = 2; taken.has(name); number++) name = `${sample.environment}-${number}`;
  const draft = {
    repositories: [{ url: sample.repositoryUrl }],
    setup: sample.setup,
    checks: [sample.check],
    scriptedModel: true,
  };
  return client.call("POST /teams/:team/environments", { team, body: { name, draft } });
}

function buildEnded(team: string, { id }: Build): Promise<Build> {
  return new Promise((resolve) => {
    const url = client.url("GET /teams/:team/builds/:build/socket", { team, build: id });
    const follower = followJournal<Build>({
      url,
      onChange({ head }) {
        if (isUnderWay(head)) return;
        close();
        resolve(head);
      },
    });
    const close = watchSocket(follower);
  });
}

/** Creates, builds and publishes the sample, from wherever an earlier attempt got to. */
export async function prepareSample(team: string, environments: Environment[]): Promise<void> {
  const environment = findSample(environments) ?? (await createSample(team, environments));
  const { newestBuild } = environment;
  const build = newestBuild && newestBuild.status !== "failed" ? newestBuild : await startBuild(team, environment);
  const { problem } = await buildEnded(team, build);
  if (problem) throw SlipwayError.from(problem);
  await publish(team, environment);
}
