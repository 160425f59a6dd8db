import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { afterAll, expect, test } from "vitest";
import { storeManifest, storeStream } from "../../runner/layers/parts.ts";
import { run } from "../../runner/scripted/steps.ts";
import { BareRunner, MODELS } from "../support/bare-runner.ts";
import { changeRunner } from "../support/fleet.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { scratchDirectory } from "../support/scratch.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall({ args: ["--sleep-after", "0", "--cache", "1K"] });
afterAll(() => slipway.close());
const { client, team } = slipway;
const [own] = (await client.call("GET /teams/:team/runners", { team })).runners;

const onRunner = (kind, id) => fs.existsSync(path.join(slipway.data, "runner", kind, id));
/** The files in which the embedded edge keeps objects of more than a megabyte. */
const largeObjects = () =>
  fs
    .globSync(`${slipway.data}/edge/state/r2/**/blobs/*`)
    .filter((file) => fs.statSync(file, { throwIfNoEntry: false })?.size > 2 ** 20);

test("what is saved is evicted and fetched again, a damaged part is never used, and old saves are deleted", async () => {
  const remote = new Remote({ ".gitignore": "*.bin\n" });
  const environment = await slipway.publish(remote);
  const { published } = await slipway.environment(environment);
  const task = await DrivenTask.start(slipway, environment, [
    run("head -c 2M /dev/urandom > data.bin; sha256sum data.bin"),
  ]);
  const { outputs } = await task.ended();
  await slipway.republish(environment);
  await expect.poll(() => [onRunner("tasks", task.id), onRunner("builds", published.id)]).toEqual([false, false]);

  const [part] = largeObjects();
  const bytes = fs.readFileSync(part);
  fs.writeFileSync(part, Buffer.from(bytes).fill(0, 5000, 5004));
  const refused = await slipway.followUp(task.id, [run("sha256sum data.bin")]);
  expect(refused).toMatchObject({ outputs: [], turn: { status: "failed", problem: { code: "layer_corrupt" } } });

  fs.writeFileSync(part, bytes);
  const again = await slipway.followUp(task.id, [run("sha256sum data.bin; unlink data.bin")]);
  expect(again.outputs).toEqual(outputs);
  await expect.poll(largeObjects).toEqual([]);
});

const outside = scratchDirectory({ "precious.txt": "untouched\n" });
fs.chmodSync(outside, 0o777);

function tarOf(script, ...options) {
  const directory = scratchDirectory();
  execFileSync("bash", ["-c", `mkdir -p workspace home; echo planted > payload; ${script}`], { cwd: directory });
  return execFileSync("tar", ["--create", "--absolute-names", ...options], { cwd: directory });
}

const renamed = (to) => ["--transform", `s,^payload$,${to},`, "payload"];

test.each([
  ["an absolute path", () => tarOf("", ...renamed(`${outside}/precious.txt`))],
  ["a path that climbs out", () => tarOf("", ...renamed(`workspace/../../../..${outside}/precious.txt`))],
  [
    "a path through its own link",
    () => tarOf(`ln -s ${outside} workspace/out`, "workspace/out", ...renamed("workspace/out/precious.txt")),
  ],
  ["a link in place of the workspace", () => tarOf(`rmdir workspace; ln -s ${outside} workspace`, "workspace")],
  ["a file beside the workspace", () => tarOf("", ...renamed("given/git-remotes"))],
])("a layer with %s is refused, and touches nothing outside its root", async (_what, makeTar) => {
  const label = `forge-${crypto.randomUUID().slice(0, 8)}`;
  using forger = await BareRunner.start(slipway, { labels: [label] });
  const environment = await slipway.createEnvironment("https://git.test/app.git", { runnerLabels: [label] });
  await client.call("POST /teams/:team/environments/:environment/builds", { team, environment });
  const { link } = await forger.take();
  const store = async (bytes) => (await storeStream(Readable.from([bytes]), link.parts, link.signal)).archive;
  const base = { branch: "main", commit: null };
  const removals = Buffer.from(`${outside}/precious.txt\0../../..${outside}/precious.txt\0`);
  const files = { tar: await store(makeTar()), removed: await store(removals), unpackedBytes: 0 };
  const content = { ...base, tree: "0".repeat(40), localSubmodules: [], history: null, image: null, files };
  const manifest = await storeManifest(content, link.parts, link.signal);
  const { launcher, system, architecture, codex } = own.profile;
  const snapshot = { manifest, bytes: 0, launcher, base: system, architecture, codex, builtBy: forger.id };
  link.report({ type: "buildEnded", base, snapshot, models: MODELS, problem: null });
  await link.drained();

  await changeRunner(slipway, own, { labels: [label] });
  await client.call("POST /teams/:team/environments/:environment/publish", { team, environment });
  await expect.poll(async () => (await slipway.environment(environment)).standby?.status).toBe("failed");
  expect((await slipway.environment(environment)).standby.problem.message).toContain("could not unpack the files");
  expect(fs.readdirSync(outside)).toEqual(["precious.txt"]);
  expect(fs.readFileSync(path.join(outside, "precious.txt"), "utf8")).toBe("untouched\n");
});
