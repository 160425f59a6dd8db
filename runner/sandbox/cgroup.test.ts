import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Cgroup } from "./cgroup.ts";
import { CgroupEnclosure } from "./enclosure.ts";
import { findHierarchies, vacateOwnCgroup } from "./hierarchies.ts";
import { allowances } from "./resources.ts";

const resources = { memoryMib: 256, cpus: 0.5, processes: 128, diskMib: 128 };

/** A directory that stands in for a version 2 cgroupfs, in which the runner's cgroup is `pod/runner`. */
function standIn(files = {}) {
  const mount = fs.mkdtempSync(path.join(os.tmpdir(), "slipway-cgroup-"));
  onTestFinished(() => fs.rmSync(mount, { recursive: true }));
  const write = (name, content) => {
    fs.mkdirSync(path.dirname(path.join(mount, name)), { recursive: true });
    fs.writeFileSync(path.join(mount, name), content);
  };
  const all = { "pod/runner/cgroup.controllers": "cpuset cpu io memory pids\n", ...files };
  for (const [name, content] of Object.entries(all)) write(name, content);
  const trees = [{ mount, own: `${mount}/pod/runner`, controllers: ["memory", "cpu", "pids"] }];
  return { hierarchies: { version: 2, trees }, write, read: (name) => fs.readFileSync(path.join(mount, name), "utf8") };
}

test("the runner finds its own cgroup in each hierarchy, also where only a part of one is mounted", () => {
  const mount = (name, root) => ({ root, point: `/sys/fs/cgroup/${name}`, type: "cgroup", options: name.split(",") });
  const mounts = [mount("memory", "/docker/a"), mount("cpu,cpuacct", "/")];
  expect(findHierarchies("3:memory:/docker/a/b\n2:cpu,cpuacct:/c\n1:rdma:/\n0::/\n", mounts)).toMatchObject({
    version: 1,
    trees: [{ own: "/sys/fs/cgroup/memory/b" }, { own: "/sys/fs/cgroup/cpu,cpuacct/c" }],
  });
});

test("under version 2, processes move out of the runner's cgroup, which stays its own", () => {
  const { hierarchies, read } = standIn({ "pod/runner/cgroup.type": "domain\n", "pod/runner/cgroup.procs": "7\n0\n" });
  vacateOwnCgroup(hierarchies);
  expect(read("pod/runner/slipway-runner/cgroup.procs")).toBe("7");

  const mounts = [{ root: "/", point: "/sys/fs/cgroup", type: "cgroup2", options: [] }];
  expect(findHierarchies("0::/pod/runner/slipway-runner\n", mounts)).toMatchObject({
    version: 2,
    trees: [{ own: "/sys/fs/cgroup/pod/runner" }],
  });
});

test("under version 2, an enclosure has its limits and hands the controllers on", async () => {
  const { hierarchies, read } = standIn();
  const member = new CgroupEnclosure(await Cgroup.claim("/data", hierarchies), resources).admit("container");
  expect(member.ociPath).toMatch(/^\/pod\/runner\/slipway-\w+\/[\w-]+\/container$/);
  const enclosure = path.dirname(member.ociPath);
  const limits = ["memory.max", "cpu.max", "pids.max"].map((name) => read(`${enclosure}/${name}`));
  expect(limits).toEqual(["268435456", "50000 100000", "128"]);
  for (const directory of ["pod/runner", path.dirname(enclosure), enclosure])
    expect(read(`${directory}/cgroup.subtree_control`)).toBe("+memory +cpu +pids");
});

test("a breach counts once, wherever the kernel notes it", async () => {
  const { hierarchies, write } = standIn();
  const enclosure = new CgroupEnclosure(await Cgroup.claim("/data", hierarchies), resources);
  const [first, second] = ["first", "second"].map((name) => enclosure.admit(name).ociPath);
  for (const directory of [first, path.dirname(first)]) write(`${directory}/memory.events`, "oom 5\noom_kill 1\n");
  for (const directory of [first, second]) write(`${directory}/pids.events`, "max 2\n");
  expect(enclosure.breaches()).toEqual({ memory: 1, processes: 4 });
});

test("a controller that is missing is named", async () => {
  const { hierarchies } = standIn({ "pod/runner/cgroup.controllers": "memory pids\n" });
  await expect(Cgroup.claim("/data", hierarchies)).rejects.toThrow(/cannot set limits .* has no cpu controller/);
});

test("ceilings follow from the tightest limits on the runner, and cap the defaults", () => {
  const { hierarchies } = standIn({
    "pod/memory.max": `${1024 ** 3}\n`,
    "pod/runner/memory.max": "max\n",
    "pod/runner/cpu.max": "50000 100000\n",
  });
  expect(allowances(Cgroup.of("/data", hierarchies).available, { diskMib: 1024 })).toEqual({
    ceilings: { memoryMib: 512, cpus: 0.5, processes: 8192, diskMib: 1024 },
    defaults: { memoryMib: 512, cpus: 0.5, processes: 2048, diskMib: 1024 },
  });
});
