import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { afterAll, expect, test } from "vitest";
import { faults, layerOfTar } from "../../runner/images/registry.fixture.ts";
import { run } from "../../runner/scripted/steps.ts";
import { storedObjects } from "../bench/fixtures/storage.ts";
import { startContainerInstall } from "../support/container.ts";
import { changeRunner } from "../support/fleet.ts";
import { Remote } from "../support/git.ts";
import { startGitServer } from "../support/git-server.ts";
import { layerOf } from "../support/image.ts";
import { scratchDirectory } from "../support/scratch.ts";
import { DrivenTask } from "../support/task.ts";

const forge = await startGitServer("127.0.0.2");
afterAll(() => forge.close());
const { slipway, node, registry } = await startContainerInstall(forge.flags);
const repository = forge.serve(new Remote({ "a.txt": "a\n" }));

const problemWith = async (name, layers) =>
  (await slipway.build(await slipway.createEnvironment(repository, { image: registry.push(name, { layers }) })))
    .problem;

test("an environment has its image's layers, whiteouts and variables, also if a layer first arrives damaged", async () => {
  const lower = layerOf({ "opt/replaced/old": "", "opt/hidden/old": "", "opt/becomes-file/old": "", "opt/stays": "" });
  const upper = layerOf({
    "opt/replaced/.wh..wh..opq": "",
    "opt/replaced/new": "",
    "opt/.wh.hidden": "",
    "opt/becomes-file": "from the image\n",
    "usr/bin/.wh.tac": "",
  });
  registry.spoil(upper, faults.corrupt, 1);
  const variables = ["PATH=/opt/tools:/usr/bin", "TOOLS=/opt"];
  const name = await slipway.publish(repository, {
    image: registry.push("tools", { layers: [registry.base, lower, upper], variables }),
  });
  const { outputs } = await slipway.runTask(name, [
    run("cd $TOOLS; find * | sort | xargs; cat becomes-file; type -t tac rg"),
    run("echo $PATH"),
  ]);
  expect(outputs).toEqual([
    "becomes-file replaced replaced/new stays\nfrom the image\nfile",
    expect.stringContaining(":/opt/tools:/usr/bin:"),
  ]);
  expect(registry.downloadsOf(upper)).toBe(2);
});

test("a snapshot holds only what setup changed in its image, and a save only what the task changed", async () => {
  const name = await slipway.publish(repository, { setup: "head -c 3M /dev/urandom > /opt/tool" });
  expect((await slipway.environment(name)).published.snapshot.bytes).toBeLessThan(4 * 2 ** 20);

  const task = await DrivenTask.start(slipway, name, [run("echo small > /etc/note")]);
  await task.ended();
  await changeRunner(slipway, node, { drain: { seconds: 0 } });
  await task.until(({ awake }) => !awake);
  await changeRunner(slipway, node, { drain: false });
  const parts = storedObjects(slipway, `/tasks/${task.id}/parts/`);
  expect(parts.length).toBeGreaterThan(0);
  expect(parts.reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThan(2 ** 20);
});

test("an image without Bash is refused with that cause", async () => {
  expect((await problemWith("bare", [layerOf({ "etc/motd": "nothing here\n" })])).message).toContain(
    "has no /bin/bash",
  );
});

test.each([
  ["climbs out", (outside) => `../../../..${outside}`],
  ["follows an earlier layer's link", () => "out"],
])("a layer that %s is refused, and touches nothing outside its root", async (_how, wayTo) => {
  const outside = scratchDirectory({ precious: "untouched\n" });
  execFileSync("chmod", ["-R", "a+rwX", outside]);
  const linking = scratchDirectory();
  fs.symlinkSync(outside, `${linking}/out`);
  const payload = scratchDirectory({ planted: "x", ".wh.precious": "" });
  const rename = ["--absolute-names", "--transform", `s,^,${wayTo(outside)}/,`];
  const tar = execFileSync("tar", ["--create", ...rename, "planted", ".wh.precious"], { cwd: payload });

  expect(await problemWith("hostile", [layerOf(linking), layerOfTar(tar)])).toMatchObject({ code: "image_refused" });
  expect(fs.readdirSync(outside)).toEqual(["precious"]);
});
