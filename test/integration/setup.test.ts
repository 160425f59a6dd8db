import { afterAll, expect, test } from "vitest";
import { run } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";

const slipway = await startInstall();
afterAll(() => slipway.close());

const remote = new Remote({ "a.txt": "a\n" });

async function afterSetup(setup, command) {
  return (await slipway.runTask(await slipway.publish(remote, { setup }), [run(command)])).outputs[0];
}

test("setup runs as a program in the repository's root, and leaves no trace of itself", async () => {
  const setup = `#!/usr/bin/env bash
    main() { cd "$(dirname "$0")"; cat a.txt > ~/seen; git status --short --ignored >> ~/seen; }
    if [[ \${BASH_SOURCE[0]} == "$0" ]]; then main; fi`;
  expect(await afterSetup(setup, "cat ~/seen; ls -A")).toBe("a\n.git\na.txt");
});

test.each([
  ["exits under a trap of its own", "trap 'touch ~/done' EXIT; finish() { exit 0; }; finish"],
  ["runs to its end under a trap of its own", "trap 'touch ~/done' EXIT; set -ax; IFS=,"],
  ["ends in exec", "exec 3> ~/done; echo open >&3; false && exec false; exec true"],
])("a setup that %s keeps its exports", async (_ending, ending) => {
  const setup = `export name=yes; (export name=no; exit 0)\n${ending}`;
  expect(await afterSetup(setup, "ls ~; echo $name")).toBe("done\nyes");
});

test.each([
  ["a command fails", "true\nno-such-command\ntrue", 127, "line 2: no-such-command"],
  ["a bare exit follows a failure", "echo before; (exit 3) || exit", 3, "before"],
])("a build fails when %s", async (_cause, setup, status, text) => {
  const { problem, log } = await slipway.build(await slipway.createEnvironment(remote, { setup }));
  expect(problem.message).toContain(`exit status ${status}.`);
  expect(log).toContain(text);
});

test("what setup left is neither deleted nor lost to checks when the agent ignores it", async () => {
  const name = await slipway.publish(remote, {
    setup: "mkdir .venv; echo v > .venv/tool",
    checks: ["grep -x v .venv/tool"],
  });
  const { id, turn } = await slipway.runTask(name, [run("echo .venv > .gitignore")]);
  expect(turn.changes.preview.map(({ path }) => path)).toEqual([".gitignore"]);
  expect(turn.checks[0].status).toBe("passed");

  const later = await slipway.followUp(id, [run("echo tampered > .venv/tool; echo b > a.txt")]);
  expect(later.task.changes.preview.map(({ path }) => path)).toEqual([".gitignore", "a.txt"]);
  expect(later.turn.checks[0].status).toBe("passed");
});

test("what setup excludes is ignored, and what the agent excludes is not", async () => {
  const name = await slipway.publish(remote, { setup: "echo cache >> .git/info/exclude" });
  const { turn } = await slipway.runTask(name, [run("echo mine > .git/info/exclude; echo x | tee cache mine")]);
  expect(turn.changes.preview.map(({ path }) => path)).toEqual(["mine"]);
});

test("a script that the repository has in a folder finds its way from there", async () => {
  const setup = 'cd "$(dirname "$0")/.."\ncat a.txt > ~/seen\n';
  const name = await slipway.publish(new Remote({ "a.txt": "a\n", "my scripts/setup.sh": setup }), { setup });
  expect((await slipway.runTask(name, [run("cat ~/seen; git status --short")])).outputs).toEqual(["a"]);
});

test("setup, services and checks ignore no signal, so a loop into head ends", async () => {
  const ignoresNone = "grep -q 'SigIgn:.0*$' /proc/self/status";
  const services = [{ name: "probe", command: `${ignoresNone} && touch ~/fine`, port: 1234 }];
  const name = await slipway.publish(remote, { setup: ignoresNone, services, checks: [ignoresNone, "test -e ~/fine"] });
  expect((await slipway.environment(name)).published.checks).toBe("passed");
});
