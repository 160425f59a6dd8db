import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { afterAll, expect, test } from "vitest";
import { gate, run } from "../../runner/scripted/steps.ts";
import { Remote } from "./git.ts";
import { type GitServer, startGitServer } from "./git-server.ts";
import { type Install, MODEL_KEY } from "./install.ts";
import { descendantsOf, isAlive, type Program } from "./processes.ts";
import { scratchFile } from "./scratch.ts";
import { DrivenTask } from "./task.ts";
import { cgroupsOf, codexOf, holdersOfMounts, loopDevicesOf, runnerProcess } from "./traces.ts";

export type Subject = {
  slipway: Install;
  /** The command that supervises the runner. */
  node: { data: string; program: Program; start(): Promise<void> };
  /** Whether a task has a cgroup and a volume. */
  hasLimits: boolean;
};

/** Starts an install whose one runner has these flags and variables, and has it closed after the tests. */
export type StartSubject = (args: string[], env: NodeJS.ProcessEnv) => Promise<Subject>;

export type Suite = Subject & {
  /** A published environment with a few files. */
  plain: string;
  /** `HOST:PORT` of a server that the runner may not reach. */
  closed: string;
  /** A Git server that it may. */
  forge: GitServer;
  /** Runs commands as one new task. */
  outputsOf(...commands: string[]): Promise<string[]>;
};

const NODE = "/slipway/node/node --no-warnings";

/** Prints each server's answer, or "refused". An image need not have curl. */
const fetchAll = (...hosts: string[]): string =>
  `${NODE} -e 'Promise.all(process.argv.slice(1).map((host) => fetch("http://" + host)
    .then((reply) => (reply.ok ? reply.text() : "refused"), () => "refused"))).then((all) => console.log(...all))' ${hosts.join(" ")}`;

async function service(answer: string, address = "127.0.0.2"): Promise<string> {
  const server = http.createServer((_request, response) => response.end(answer));
  await once(server.listen(0, address), "listening");
  afterAll(() => server.close());
  return `${address}:${server.address().port}`;
}

/** Declares what must hold of a sandbox under every launcher, as real tasks see it. */
export async function testConformance(start: StartSubject): Promise<Suite> {
  const [listed, unlisted, closed] = [await service("listed"), await service("unlisted"), await service("closed")];
  const [near, nearUnlisted, nearClosed] = await Promise.all(
    ["near", "unlisted", "closed"].map((answer) => service(answer, "127.0.0.1")),
  );
  const byName = (await service("named", "127.0.0.1")).replace("127.0.0.1", "localhost");
  const forge = await startGitServer("127.0.0.2");
  afterAll(() => forge.close());

  const allowed = [listed, unlisted, near, nearUnlisted, byName].flatMap((host) => ["--allow-private", host]);
  const subject = await start([...allowed, ...forge.flags], { OPERATOR_SECRET: "of-the-host" });
  const { slipway, node, hasLimits } = subject;
  const repository = forge.serve(new Remote({ "a.txt": "a\n", "src/deep/b.txt": "b\n" }));
  const plain = await slipway.publish(repository, { setup: "mkdir -p ~/made/deep; echo c > ~/made/deep/c.txt" });
  const outputsOf = async (...commands: string[]): Promise<string[]> => {
    const steps = commands.map((command) => run(command));
    return (await slipway.runTask(plain, steps)).outputs;
  };

  test("a sandbox has none of the host's files or variables, and no model key", async () => {
    const hidden = [
      node.data,
      slipway.data,
      slipway.home,
      scratchFile("private", ""),
      "/run/slipway",
      "/slipway/store",
    ];
    const [start, end] = [MODEL_KEY.slice(0, -1), MODEL_KEY.slice(-1)];
    expect(
      await outputsOf(
        `ls -d ${hidden.flatMap((each) => [each, `/proc/1/root${each}`]).join(" ")} 2>/dev/null | wc -l`,
        "find /dev -type b | wc -l",
        "printenv OPERATOR_SECRET || echo unset",
        `grep -rlas '${start}[${end}]' /proc/[0-9]*/environ $CODEX_HOME /etc ~ /slipway/given | wc -l`,
        "touch /slipway/{x,scripts/x,given/x,codex/bin/codex} /etc/codex/managed_config.toml 2>&1 | wc -l",
      ),
    ).toEqual(["0", "0", "unset", "0", "5"]);
  });

  test("a task has none of another's files, processes or ports", async () => {
    const marks = "{.,~,/tmp,/var/tmp,/dev/shm}/mark";
    const look = run(`ls ${marks} 2>/dev/null | wc -l
      grep -las 'neighbou[r]' /proc/[0-9]*/cmdline | wc -l
      (: </dev/tcp/127.0.0.1/4321) 2>/dev/null && echo open || echo shut`);
    const listen = `require("net").createServer().listen(4321, () => fs.writeFileSync("/tmp/up", ""))`;
    const meanwhile = gate();
    const first = await DrivenTask.start(slipway, plain, [
      run(
        `touch ${marks}; setsid -f ${NODE} -e '${listen}' neighbour &>/dev/null; until [ -e /tmp/up ]; do sleep 0.02; done`,
      ),
      meanwhile,
      look,
    ]);
    await meanwhile.reached;
    expect((await slipway.runTask(plain, [look])).outputs).toEqual(["0\n0\nshut"]);
    meanwhile.release();
    expect((await first.ended()).outputs).toEqual(["", "5\n1\nopen"]);
  });

  test("the only network is the proxy: builds and tasks reach the private hosts that both the operator and the environment list", async () => {
    const fetching = fetchAll(listed, unlisted, closed);
    const name = await slipway.publish(repository, {
      setup: `${fetching} > ~/fetched`,
      allowedHosts: [listed, closed],
    });
    const { outputs, entries } = await slipway.runTask(name, [
      run("cat ~/fetched"),
      run(fetching),
      run(`(: </dev/tcp/${listed.replace(":", "/")}) 2>/dev/null || echo no way round`),
      run("tail -n +3 /proc/net/dev | cut -d : -f 1 | xargs"),
    ]);

    expect(outputs).toEqual(["listed refused refused", "listed refused refused", "no way round", "lo"]);
    const notices = entries.filter(({ body }) => body.kind === "notice").map(({ text }) => text);
    expect(notices).toHaveLength(2);
    expect(notices).toEqual(expect.arrayContaining([unlisted, closed].map((host) => expect.stringContaining(host))));
  });

  test("the same holds for the runner's loopback, whose other ports are the sandbox's own", async () => {
    const fetching = fetchAll(near, byName, nearUnlisted, nearClosed);
    const name = await slipway.publish(repository, {
      setup: `${fetching} > ~/fetched`,
      allowedHosts: [near, byName, nearClosed],
      checks: [fetching],
    });
    const ownServer = `require("http").createServer((_, response) => response.end("own")).listen(${nearClosed.split(":")[1]}, async () => {
      console.log(await (await fetch("http://${nearClosed}")).text()); process.exit() })`;
    const { outputs, entries } = await slipway.runTask(name, [
      run("cat ~/fetched"),
      run(fetching),
      run(`touch changed; ${NODE} -e '${ownServer}'`),
    ]);

    expect(outputs).toEqual(["near named refused refused", "near named refused refused", "own"]);
    expect(entries.find(({ body }) => body.kind === "check").text).toBe("near named refused refused\n");
  });

  test("directories of the snapshot can be renamed", async () => {
    // Unlike mv, neither of these falls back on copying.
    const rename = `${NODE} -e 'fs.renameSync("made", "moved")'`;
    expect(await outputsOf("git mv src lib && cat lib/deep/b.txt", `cd && ${rename} && cat moved/deep/c.txt`)).toEqual([
      "b",
      "c",
    ]);
  });

  test("Codex's own read-only mode works inside", async () => {
    const permissions = { sandbox: "read-only", approvalPolicy: "never", approvalsReviewer: "user" };
    const steps = [run("cat a.txt"), run("echo b > a.txt"), run("echo b > ~/new")];
    const { outputs, turn } = await (
      await DrivenTask.start(slipway, plain, steps, { settings: { permissions } })
    ).ended();
    const refused = expect.stringContaining("Read-only file system");
    expect(outputs).toEqual(["a", refused, refused]);
    expect(turn.status).toBe("completed");
  });

  test("tasks have the home directory, the variables and the exports that setup left", async () => {
    const setup =
      "mkdir ~/tools; printf 'echo mine' > ~/tools/mine; chmod +x ~/tools/mine\nexport PATH=~/tools:$PATH GREETING=\"$WHO's here\"\nexit 0";
    const name = await slipway.publish(repository, { setup, variables: { WHO: "$(it)", API_TOKEN: "a=b" } });
    expect((await slipway.runTask(name, [run('mine; echo "$GREETING $API_TOKEN"')])).outputs).toEqual([
      "mine\n$(it)'s here a=b",
    ]);
  });

  test("a build ends although its setup leaves a process running or reads its input", async () => {
    const name = await slipway.createEnvironment(repository, { setup: "sleep 600 &\ncat\necho finished" });
    expect(await slipway.build(name)).toMatchObject({ status: "succeeded", log: expect.stringContaining("finished") });
  });

  test.each(["the runner", "the command that supervises it"])("nothing is left after kill -9 of %s", async (victim) => {
    const meanwhile = gate();
    // Until it has detached, it would end with the command that starts it.
    const stubborn = run(`echo kept > kept.txt
      setsid -f sh -c 'trap "" TERM HUP; touch /tmp/detached; exec sleep 6543' &>/dev/null
      until [ -e /tmp/detached ]; do sleep 0.05; done`);
    const task = await DrivenTask.start(slipway, plain, [stubborn, meanwhile]);
    await meanwhile.reached;
    const supervisor = node.program.pid;
    const runner = runnerProcess(supervisor);
    await expect.poll(() => descendantsOf(runner.pid).some(({ command }) => command === "sleep 6543")).toBe(true);
    const processes = [runner, ...descendantsOf(runner.pid)];
    const cgroups = cgroupsOf(codexOf(supervisor, task.id).pid)
      .trees.map(({ own }) => own)
      .filter((directory) => directory.includes("/slipway-"));
    expect([cgroups.length > 0, loopDevicesOf(task.id).length > 0]).toEqual([hasLimits, hasLimits]);

    // A supervisor that is stopped can neither clear up nor start another runner.
    process.kill(supervisor, "SIGSTOP");
    process.kill(victim === "the runner" ? runner.pid : supervisor, "SIGKILL");
    try {
      await expect.poll(() => processes.filter(isAlive)).toEqual([]);
      await expect.poll(() => [...holdersOfMounts(task.id), ...loopDevicesOf(task.id)]).toEqual([]);
    } finally {
      node.program.child.kill("SIGKILL");
      await node.program.outcome;
      await node.start();
    }

    expect(cgroups.filter((directory) => fs.existsSync(directory))).toEqual([]);
    expect((await task.ended()).turn.status).toBe("interrupted");
    expect((await slipway.followUp(task.id, [run("cat kept.txt")])).outputs).toEqual(["kept"]);
  });

  return { ...subject, plain, closed, forge, outputsOf };
}
