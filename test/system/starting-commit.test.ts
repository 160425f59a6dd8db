import { afterAll, expect, test } from "vitest";
import { run, say } from "../../runner/scripted/steps.ts";
import { git, Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { DrivenTask } from "../support/task.ts";

const install = await startInstall();
afterAll(() => install.close());
const remote = new Remote({ "v.txt": "first\n", "AGENTS.md": "The rule of the first commit.\n" });
const first = git(remote.url, "rev-parse", "main");
remote.commit({ "v.txt": "built\n", "added.txt": "\n", "AGENTS.md": "The rule of the build.\n" });
const environment = await install.publish(remote);
const between = remote.commit({ "v.txt": "between\n" });
const aside = remote.commit({ "v.txt": "aside\n" }, "aside");
const tip = remote.commit({ "v.txt": "tip\n" });

const LOOK = [run("cat v.txt; ls; git rev-parse HEAD; echo changed > own.txt"), say("Done.")];

test("a task starts at a commit that is no longer the tip, before or after the build's, and the next at the tip", async () => {
  const old = await (await DrivenTask.start(install, environment, LOOK, { commit: first })).ended();
  expect(old.outputs[0]).toContain(`first\nAGENTS.md\nv.txt\n${first}`);
  expect(old.task).toMatchObject({ base: { branch: "main", commit: first }, changed: { files: 1 } });
  expect(JSON.stringify(old.script.requests[0].body)).toContain("The rule of the first commit.");

  const script = install.model.script(LOOK);
  await install.output("exec", "--env", environment, "--from-commit", between, script.prompt);
  expect(script.outputs[0]).toMatch(new RegExp(`between\n.*${between}`, "s"));

  expect((await install.runTask(environment, LOOK)).task.base.commit).toBe(tip);
});

test("a commit has to be on the branch, and to be given in full", async () => {
  const start = async (options: object) => (await DrivenTask.start(install, environment, LOOK, options)).ended();
  for (const commit of ["f".repeat(40), aside]) {
    const { turn, script } = await start({ commit });
    expect(turn.problem).toMatchObject({
      code: "branch_unknown",
      message: expect.stringContaining(`${commit} is not on main`),
    });
    expect(script.requests).toEqual([]);
  }
  expect((await start({ commit: aside, branch: "aside" })).task.base).toEqual({ branch: "aside", commit: aside });

  await expect(start({ commit: first.slice(0, 7) })).rejects.toThrow("full id");
  const short = await install.cli("exec", "--env", environment, "--from-commit", first.slice(0, 7), "Hello");
  expect(short).toMatchObject({ status: 2, stderr: expect.stringContaining("full id") });
});
