import fs from "node:fs";
import { expect, test } from "vitest";
import { sample } from "../../protocol/sample.ts";
import { hang, run, type Step, say } from "../../runner/scripted/steps.ts";
import { startContainerInstall } from "../support/container.ts";
import { MODEL_KEY } from "../support/install.ts";
import { type Colleague, operatorOf, signUp } from "../support/people.ts";

const { slipway, node } = await startContainerInstall([], undefined, "shared");
await (await operatorOf(slipway)).call("PUT /operator/sign-up", { body: { mode: "open" } });

/** A team that signed itself up, with a published environment whose setup leaves `mark` in the image. */
async function tenant(mark: string): Promise<Colleague> {
  const owner = await (await signUp(slipway, "Owner")).found(mark);
  const at = { environment: "main" };
  const draft = { repositories: [{ url: sample.repositoryUrl }], setup: `echo ${mark} > /mark` };
  await owner.call("PUT /teams/:team/connections", {
    body: { kind: "responses", baseUrl: slipway.model.url, apiKey: MODEL_KEY },
  });
  await owner.call("POST /teams/:team/environments", { body: { name: at.environment, draft } });
  await owner.call("POST /teams/:team/environments/:environment/builds", at);
  const status = async () => (await owner.call("GET /teams/:team/environments/:environment", at)).newestBuild?.status;
  await expect.poll(status, { timeout: 80_000 }).toBe("succeeded");
  await owner.call("POST /teams/:team/environments/:environment/publish", at);
  return owner;
}

async function play(owner: Colleague, steps: Step[]): Promise<{ task: string; outputs: string[] }> {
  const script = slipway.model.script(steps);
  const { id } = await owner.call("POST /teams/:team/tasks", { body: { environment: "main", prompt: script.prompt } });
  await expect.poll(() => script.requests.length).toBe(2);
  return { task: id, outputs: script.outputs };
}

test("two teams that nobody vouches for share a container runner, and deleting one leaves nothing of it there", async () => {
  const [leaving, staying] = await Promise.all([tenant("leaving"), tenant("staying")]);
  const busy = await play(leaving, [run("cat /mark"), hang()]);
  expect(busy.outputs).toEqual(["leaving"]);
  expect((await play(staying, [run("cat /mark"), say("Done.")])).outputs).toEqual(["staying"]);
  await expect(staying.call("DELETE /teams/:team/runners/:runner", { runner: node.id })).rejects.toMatchObject({
    code: "forbidden",
  });

  const { published } = await leaving.call("GET /teams/:team/environments/:environment", { environment: "main" });
  const names = [leaving.team, busy.task, String(published?.id)];
  const traces = (): string[] =>
    fs
      .globSync("runner/{builds,tasks,images,mirrors}/*", { cwd: node.data })
      .filter((path) => names.some((name) => path.includes(name)));
  expect(traces()).toHaveLength(4);
  await leaving.call("DELETE /teams/:team", { query: { name: "leaving" } });
  await expect.poll(traces).toEqual([]);
  expect((await play(staying, [run("cat /mark"), say("Done.")])).outputs).toEqual(["staying"]);
});
