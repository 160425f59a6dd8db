import { expect, test } from "vitest";
import { promptFor } from "../faults/model.ts";
import { startStack } from "../faults/stack.ts";
import { DrivenTask } from "../support/task.ts";

test("a message that Codex ran while the edge could not hear of it is not run again by Continue", async () => {
  await using started = new AsyncDisposableStack();
  const { install, environment, runnerProxy } = await startStack(started);
  const body = { environment, prompt: promptFor(1, false) };
  const { id } = await install.client.call("POST /teams/:team/tasks", { team: install.team, body });
  const task = new DrivenTask(install, id);
  await task.until(({ status }) => status === "running");

  // The orders for the second turn are the last thing to get through.
  const second = promptFor(2, false);
  const wire = runnerProxy.wires.find(({ path }) => path.includes(id));
  wire.loses = (message) => {
    wire.isHalfOpen = message.includes(second);
    return false;
  };
  await task.call("POST /messages", { body: { prompt: second } });
  await expect.poll(() => wire.isHalfOpen).toBe(true);
  await task.call("POST /stop");
  await task.until(({ status }) => status === "idle");
  await task.call("POST /continue");

  const { turn } = await task.until(({ status }) => status === "idle");
  expect(turn).toMatchObject({ number: 3, status: "completed" });
  expect((await install.diff(id)).match(/^\+\d$/gm)).toEqual(["+1", "+2"]);
});
