import fs from "node:fs";
import os from "node:os";
import { expect, test } from "vitest";
import { CONTAINER_IDS } from "../../runner/sandbox/description.ts";
import { gate, run } from "../../runner/scripted/steps.ts";
import { testConformance } from "../support/conformance.ts";
import { startContainerInstall } from "../support/container.ts";
import { git, Remote } from "../support/git.ts";
import { RunnerNode } from "../support/runner.ts";
import { DrivenTask } from "../support/task.ts";
import { codexOf, processesOf } from "../support/traces.ts";

const { slipway, node, plain, forge, outputsOf } = await testConformance(async (args, env) => ({
  ...(await startContainerInstall(args, env)),
  hasLimits: true,
}));

test("a container's root is nobody on the host, and cannot gain privileges", async () => {
  const meanwhile = gate();
  const task = await DrivenTask.start(slipway, plain, [
    run("id -un; chown 1000:1000 a.txt && stat -c %u a.txt"),
    run(
      "{ mount -t tmpfs none /mnt; mknod /tmp/device b 7 0; hostname other; echo 1 > /proc/sys/vm/drop_caches; } 2>&1",
    ),
    meanwhile,
  ]);
  await meanwhile.reached;
  const { pid } = codexOf(node.program.pid, task.id);
  const status = fs.readFileSync(`/proc/${pid}/status`, "utf8");
  const adjustment = Number(fs.readFileSync(`/proc/${pid}/oom_score_adj`, "utf8"));
  meanwhile.release();

  expect(status).toContain(`Uid:\t${CONTAINER_IDS.first}\t`);
  expect(status).toContain("NoNewPrivs:\t1");
  expect(adjustment).toBeGreaterThan(0);
  const [identity, refusals] = (await task.ended()).outputs;
  expect(identity).toBe("root\n1000");
  for (const refusal of [/^mount: .*permission denied/m, /^mknod: .*not permitted/m, /^hostname: /m, /Read-only/])
    expect(refusals).toMatch(refusal);
});

test("dangerous calls and kinds of socket are refused, and the kernel's files are masked", async () => {
  const { EPERM, ENOSYS, EAFNOSUPPORT, EPROTONOSUPPORT } = os.constants.errno;
  const errorOf = (call) => `perl -e '${call}; print $! + 0'`;
  const addKey = process.arch === "arm64" ? 217 : 248;
  expect(
    await outputsOf(
      errorOf(`syscall ${addKey}, 0, 0, 0, 0, 0`),
      errorOf("my $io_uring_setup = 425; syscall $io_uring_setup, 0, 0"),
      errorOf("my $vsock = 40; socket S, $vsock, 1, 0"),
      errorOf("my ($netlink, $netfilter) = (16, 12); socket S, $netlink, 3, $netfilter"),
      "cat /proc/{keys,timer_list,interrupts} 2>/dev/null | wc -c; ls -A /sys/devices/virtual/block | wc -l",
    ),
  ).toEqual([...[EPERM, ENOSYS, EAFNOSUPPORT, EPROTONOSUPPORT].map(String), "0\n0"]);
});

test("a task's changes to the system are its own, and plan mode can make none", async () => {
  expect(await outputsOf("git config --system my.key mine && rm /usr/bin/tac && git config my.key")).toEqual(["mine"]);
  const steps = [run("git config my.key || tac a.txt"), run("touch /etc/new")];
  const { outputs } = await (await DrivenTask.start(slipway, plain, steps, { settings: { plan: true } })).ended();
  expect(outputs).toEqual(["a", expect.stringContaining("Read-only file system")]);
});

test("a container's work is undone, merged with a colleague's and pushed", async () => {
  const remote = new Remote({ "a.txt": "a\n" });
  const environment = await slipway.publish(forge.serve(remote));
  const task = await DrivenTask.run(slipway, environment, [run("echo 1 > one; git add one; git commit -qm One")]);
  await task.play(run("echo 2 > two; rm a.txt"));
  await task.call("POST /undo", { body: { turn: 2 } });
  await task.deliver();
  const branch = `slipway/${task.id}`;
  remote.commit({ theirs: "t\n" }, branch);
  expect((await task.play(run("echo more | tee -a a.txt theirs >/dev/null; git status --short"))).outputs).toEqual([
    "M a.txt\n M theirs",
  ]);
  expect((await task.deliver()).delivery).toMatchObject({ status: "delivered", problem: null });
  expect(git(remote.url, "ls-tree", "--name-only", branch)).toBe("a.txt\none\ntheirs");
});

test("orphans are reaped", async () => {
  const orphan = 'orphan=$(sh -c "sleep 0.1 >/dev/null & echo \\$!")';
  expect(await outputsOf(`${orphan}; while [ -e /proc/$orphan ]; do sleep 0.05; done; echo gone`)).toEqual(["gone"]);
});

test("a turn can be stopped although the task's system keeps its container from starting", async () => {
  const task = await DrivenTask.start(slipway, plain, [run("rm /etc/passwd; mkfifo /etc/passwd")]);
  await task.ended();
  await task.call("PATCH", { body: { settings: { plan: true } } });
  const { script } = await task.send([run("true")]);
  const stuck = () => processesOf(node.program.pid, task.id).filter(({ command }) => command.endsWith("runc init"));
  await expect.poll(stuck).not.toEqual([]);

  await task.call("POST /stop");
  expect((await task.ended(2, script)).turn).toMatchObject({ status: "interrupted", problem: { code: "stopped" } });
  await expect.poll(stuck).toEqual([]);
});

test("a runner whose runtime is missing says so, with the cure", async () => {
  const lacking = new RunnerNode(slipway, { args: ["--launcher", "container", "--runtime", "/nowhere/runc"] });
  const { status, stderr } = await (await lacking.launch()).outcome;
  expect(status).toBe(1);
  expect(stderr).toMatch(/runtime \/nowhere\/runc is not installed.*apt-get install runc/s);
});
