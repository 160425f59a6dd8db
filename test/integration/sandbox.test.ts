import os from "node:os";
import { afterAll, expect, test } from "vitest";
import { run } from "../../runner/scripted/steps.ts";
import { testConformance } from "../support/conformance.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { scratchDirectory } from "../support/scratch.ts";

const cargo = `${scratchDirectory({ ".cargo/bin/tool": "#!/bin/sh\necho tool works\n", ".cargo/credentials.toml": "token" })}/.cargo`;

const { slipway, outputsOf, closed } = await testConformance(async (args, env) => {
  const slipway = await startInstall({ args, env: { ...env, PATH: `${cargo}/bin:${process.env.PATH}` } });
  afterAll(() => slipway.close());
  return { slipway, node: slipway, hasLimits: false };
});

test("a sandbox sees the host's toolchains read-only, and none of their settings or the host's", async () => {
  const hidden = [`${cargo}/credentials.toml`, "/etc/shadow", "/etc/ssh", `${os.homedir()}/.profile`];
  expect(
    await outputsOf(
      `sh ${cargo}/bin/tool`,
      `ls -d ${hidden.join(" ")} 2>/dev/null | wc -l`,
      "touch /usr/x /etc/x /x 2>&1 | wc -l",
    ),
  ).toEqual(["tool works", "0", "3"]);
});

test("a sandbox has no privileges", async () => {
  const privileges = "id -un; grep -E '^Cap(Prm|Eff|Amb)' /proc/self/status | cut -f 2 | sort -u";
  expect(await outputsOf(privileges)).toEqual(["agent\n0000000000000000"]);
});

test("a sandbox does not see a local repository at its own path", async () => {
  const remote = new Remote({ "a.txt": "a\n" });
  const { outputs } = await slipway.runTask(await slipway.publish(remote), [run(`cat a.txt; ls ${remote.url} 2>&-`)]);
  expect(outputs).toEqual(["a"]);
});

test("a repository at a private address is refused unless the operator allows it", async () => {
  const { problem } = await slipway.build(await slipway.createEnvironment(`http://${closed}/app.git`));
  expect(problem).toMatchObject({ code: "address_refused", message: expect.stringContaining("--allow-private") });
});
