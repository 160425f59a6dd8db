import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startScriptedModel } from "../../runner/scripted/server.ts";
import { gate, run } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { Install, MODEL_KEY } from "../support/install.ts";
import { DrivenTask } from "../support/task.ts";

test.each([
  ["little by little", "while head -c 4M /dev/urandom >> big.bin; do sleep 0.02; done"],
  ["at once", "cat /dev/zero > big.bin"],
])("a turn that fills the runner's disk %s fails with that cause, and harms no other", async (_how, fill) => {
  expect(process.getuid(), "Mounting a small disk needs root.").toBe(0);
  const slipway = new Install(await startScriptedModel({ apiKey: MODEL_KEY }), {});
  const disk = `${slipway.data}/runner`;
  fs.mkdirSync(disk);
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=400m,mode=700", "small", disk]);
  onTestFinished(async () => {
    await slipway.close();
    execFileSync("umount", ["--lazy", disk]);
  });
  await slipway.start();
  const environment = await slipway.publish(new Remote({ "a.txt": "a\n" }));

  const meanwhile = gate();
  const bystander = await DrivenTask.start(slipway, environment, [
    run("echo one > one.txt; head -c 20M /dev/zero > ~/cache"),
    meanwhile,
    run("echo two > two.txt && echo wrote"),
  ]);
  await meanwhile.reached;
  const filler = await DrivenTask.start(slipway, environment, [run("echo small > small.txt"), run(fill)]);
  const { turn } = await filler.ended();
  expect(turn).toMatchObject({
    status: "failed",
    problem: { code: "disk_full" },
    changes: { preview: [{ path: "small.txt" }] },
  });

  meanwhile.release();
  expect(await bystander.ended()).toMatchObject({
    outputs: ["", "wrote"],
    turn: { status: "completed", changes: { files: 2 } },
  });
  expect((await slipway.followUp(filler.id, [run("rm big.bin")])).turn.status).toBe("completed");
});
