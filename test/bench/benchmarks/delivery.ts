import assert from "node:assert/strict";
import { run } from "../../../runner/scripted/steps.ts";
import { git } from "../../support/git.ts";
import type { Install } from "../../support/install.ts";
import { DrivenTask } from "../../support/task.ts";
import { runProgram } from "../baselines/program.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { standbyReady } from "../fixtures/standby.ts";
import { assertSucceeded, compare, series, timed } from "../sampling.ts";
import { type Figure, formatNumber } from "../table.ts";

const EDIT = "for n in {1..10}; do echo $RANDOM >> src/0/file-$n.ts; done";
const COMMIT = "git add -A && git -c user.name=Test -c user.email=test@example.test commit -qm Edit";
const PLAN = { rounds: 3, warmUps: 1 };

async function* deliveryOn(install: Install, files: number): AsyncIterable<Figure> {
  const remote = repositoryOf(files);
  const checkout = remote.clone();
  const environment = await install.publish(remote);
  const task = await DrivenTask.run(install, environment, [run(EDIT)]);
  await standbyReady(install, environment);
  const size = `${formatNumber(files)} files`;

  const shell = (script: string) => runProgram("bash", ["-ec", script], checkout);
  const byHand = (name: string, before: string, script: string) =>
    series(name, async () => {
      assertSucceeded(await shell(before));
      return timed(() => shell(script), assertSucceeded);
    });
  /** Times `work` on a turn that has just changed ten files. */
  const afterTurn = (name: string, work: (turn: number) => Promise<unknown>, verify: (before: string) => unknown) =>
    series(name, async () => {
      const { tree } = await task.call("GET");
      const { turn } = await task.play(run(EDIT));
      const elapsed = await timed(
        () => work(turn.number),
        () => {},
      );
      await verify(tree);
      return elapsed;
    });

  const isUndone = async (before: string) => assert.equal((await task.call("GET")).tree, before);
  yield* compare(
    `Undo a turn, ${size}`,
    PLAN,
    byHand("`git revert`", `${EDIT}; ${COMMIT}`, "git -c user.name=Test -c user.email=t@example.test revert HEAD"),
    afterTurn("API", (turn) => task.call("POST /undo", { body: { turn } }), isUndone),
    afterTurn("CLI", (turn) => install.output("task", "undo", task.id, "--turn", String(turn)), isUndone),
  );

  const isDelivered = async () =>
    assert.equal(git(remote.url, "rev-parse", `slipway/${task.id}^{tree}`), (await task.call("GET")).tree);
  yield* compare(
    `Push a task's branch, ${size}`,
    PLAN,
    byHand("`git add`, `commit`, `push`", EDIT, `${COMMIT}; git push -q origin HEAD:refs/heads/by-hand`),
    afterTurn("API", () => task.deliver(), isDelivered),
    afterTurn("CLI", () => install.output("task", "push", task.id), isDelivered),
  );
}

/** Undoing and pushing through the API and the CLI, beside Git in a checkout. */
export async function* delivery(install: Install): AsyncIterable<Figure> {
  for (const files of [500, 50_000]) yield* deliveryOn(install, files);
}
