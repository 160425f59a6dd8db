import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { run } from "../../runner/scripted/steps.ts";
import { AWKWARD_CHANGES, DESCRIBE_FILES, handOver, PROJECT, PROJECT_SETUP } from "../support/fleet.ts";
import { Remote } from "../support/git.ts";
import { startGitServer } from "../support/git-server.ts";
import { startInstall } from "../support/install.ts";
import { RunnerNode, startRunner } from "../support/runner.ts";
import { scratchDirectory } from "../support/scratch.ts";

test("a task moves whole from a runner that makes copies to one with overlays, and back", async () => {
  expect(process.getuid(), "Overlays need root.").toBe(0);
  await using started = new AsyncDisposableStack();
  const server = started.use(await startGitServer());
  const slipway = started.use(await startInstall({ args: ["--no-runner"] }));
  const args = ["--launcher", "embedded", ...server.flags];
  const copying = new RunnerNode(slipway, { args });
  // An overlay cannot hold another's changes, so on one a runner makes copies, as it does without root.
  const [lower, upper, work] = [scratchDirectory(), scratchDirectory(), scratchDirectory()];
  execFileSync("mount", [
    "-t",
    "overlay",
    "-o",
    `lowerdir=${lower},upperdir=${upper},workdir=${work}`,
    "data",
    copying.data,
  ]);
  started.defer(() => void execFileSync("umount", ["--lazy", copying.data]));
  await started.use(copying).start();
  const environment = await slipway.publish(server.serve(new Remote(PROJECT)), { setup: PROJECT_SETUP });
  const { id, outputs } = await slipway.runTask(environment, [run(AWKWARD_CHANGES), run(DESCRIBE_FILES)]);
  expect(outputs[1]).toContain("from src");
  const workspaceOn = ({ data }) => fs.readdirSync(`${data}/runner/tasks/${id}/workspace`);
  expect(workspaceOn(copying)).toContain("listing");

  const overlaying = started.use(await startRunner(slipway, { args }));
  await handOver(slipway, copying, overlaying);
  const second = await slipway.followUp(id, [
    run(DESCRIBE_FILES),
    run("unlink a.txt; mv lib src"),
    run(DESCRIBE_FILES),
  ]);
  expect(second.outputs[0]).toBe(outputs[1]);
  expect(workspaceOn(overlaying)).toContain("upper");

  await handOver(slipway, overlaying, copying);
  expect((await slipway.followUp(id, [run(DESCRIBE_FILES)])).outputs).toEqual([second.outputs[2]]);
});
