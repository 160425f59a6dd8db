import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startScriptedModel } from "../../runner/scripted/server.ts";
import { run, say } from "../../runner/scripted/steps.ts";
import { git, Remote } from "../support/git.ts";
import { Program, signalIfAlive } from "../support/processes.ts";
import { scratchDirectory } from "../support/scratch.ts";

const checkout = path.resolve(import.meta.dirname, "../..");
const isRoot = process.getuid() === 0;
const NOBODY = 65534;

/** The machine's own Node comes first, as it does for someone who has installed nothing yet. */
const systemPath = process.env.PATH.split(":").filter(
  (entry) => !entry.includes("node_modules") && !(isRoot && entry.startsWith("/root/")),
);

// Only root can be both; anyone else proves the case that they are.
test.each(
  isRoot
    ? [
        ["root", 0],
        ["an ordinary user", NOBODY],
      ]
    : [["an ordinary user", process.getuid()]],
)(
  "npm start in a fresh clone does the main job as %s",
  async (_who, uid) => {
    const home = scratchDirectory({ "setup.sh": "mkdir deps; echo installed > deps/state\n" });
    const [clone, remote] = [path.join(home, "slip way"), path.join(home, "app.git")];
    git(home, "clone", "--no-local", checkout, clone);
    git(home, "clone", "--no-local", "--bare", new Remote({ "src/a.txt": "a\n", ".gitignore": "deps\n" }).url, remote);
    if (isRoot) execFileSync("chown", ["-R", `${uid}:${uid}`, home]);

    const model = await startScriptedModel();
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(npm_|XDG_|SLIPWAY_|CODEX_|NODE$|INIT_CWD)/i.test(name),
    );
    const env = {
      ...Object.fromEntries(inherited),
      PATH: systemPath.join(":"),
      HOME: home,
      npm_config_update_notifier: "false",
      npm_config_audit: "false",
    };
    const options = { cwd: clone, env, ...(isRoot && { uid, gid: uid }) };
    const server = new Program("npm", ["start", "--", "--port", "0"], {
      ...options,
      env: { ...env, OPENAI_API_KEY: "sk-scripted", OPENAI_BASE_URL: model.url },
      detached: true,
    });
    onTestFinished(async () => {
      signalIfAlive(-server.pid, "SIGTERM");
      await Promise.all([server.outcome, model.close()]);
    });
    const link = await server.printed(/^Slipway is ready: (\S+)\n/m);
    expect(await (await fetch(link)).text()).toContain("<title>Slipway");

    async function slipway(...args) {
      const { status, stdout, stderr } = await new Program("npx", ["slipway", ...args], options).outcome;
      expect(status, stdout + stderr).toBe(0);
      return stdout;
    }
    await slipway(
      "env",
      "create",
      "app",
      "--repo",
      remote,
      "--setup",
      path.join(home, "setup.sh"),
      "--check",
      "test -d lib",
    );
    await slipway("env", "build", "app");
    await slipway("env", "publish", "app");

    const first = model.script([
      run("git mv src lib; cat deps/state"),
      run(`grep CapEff /proc/self/status; test -e ${home} || echo hidden`),
      say("Moved."),
    ]);
    const id = JSON.parse((await slipway("exec", "--env", "app", "--json", first.prompt)).split("\n")[0]).thread_id;
    await slipway("exec", "resume", id, model.script([run("echo more > lib/b.txt")]).prompt);

    expect(first.outputs).toEqual(["installed", "CapEff:\t0000000000000000\nhidden"]);
    expect(await slipway("task", "diff", id)).toMatch(/rename to lib\/a.txt.*\+more/s);
    expect(JSON.parse(await slipway("task", "show", id, "--json")).verdict).toBe("passed");
    expect(fs.statSync(path.join(clone, "node_modules")).uid).toBe(uid);
  },
  480_000,
);

test("where namespaces are forbidden, doctor and up fail with a cure", async () => {
  // What a default container lacks. As root of a user namespace, anyone can take it away.
  const confined = [
    "--user",
    "--map-root-user",
    "setpriv",
    "--bounding-set",
    "-sys_admin",
    "--inh-caps",
    "-all",
    path.join(checkout, "cli/slipway.js"),
  ];
  for (const args of [["doctor"], ["up", "--port", "0"]]) {
    const home = scratchDirectory();
    const { status, stdout, stderr } = await new Program("unshare", [...confined, ...args], {
      env: { PATH: process.env.PATH, HOME: home },
    }).outcome;
    expect(status).toBe(1);
    expect(stdout + stderr).toMatch(/Sandbox: .*Operation not permitted.*(docker run --privileged|unshare --user)/s);
  }
});
