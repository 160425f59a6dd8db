import { once } from "node:events";
import http from "node:http";
import { afterAll, beforeAll, expect, onTestFailed, test } from "vitest";
import { Script, scriptedHandler } from "../../runner/scripted/server.ts";
import { gate, run, say } from "../../runner/scripted/steps.ts";
import { buildImage, compose, kubernetesObjects, kustomization } from "../support/deployment.ts";
import { Remote } from "../support/git.ts";
import { startGitServer } from "../support/git-server.ts";
import { debianRoot, layerOf, startRegistry } from "../support/image.ts";
import { MODEL_KEY } from "../support/install.ts";
import { outputOf, Podman } from "../support/podman.ts";

// One story: the Compose file itself runs on podman, and each test goes on from the one before.

await debianRoot();
const podman = await Podman.start();
const host = podman.hostAddress;
const [registry, gitServer] = await Promise.all([startRegistry({ host }), startGitServer(host)]);
const scripts = [];
const model = http.createServer(scriptedHandler({ apiKey: MODEL_KEY, scripts, requests: [] }));
await once(model.listen(0, host), "listening");

const settings = {
  DOCKER_HOST: await podman.serve(),
  OPENAI_API_KEY: MODEL_KEY,
  OPENAI_BASE_URL: `http://${host}:${model.address().port}/v1`,
  SLIPWAY_ALLOW_PRIVATE: [...registry.hosts, gitServer.host].join(","),
  SLIPWAY_DEFAULT_IMAGE: registry.debian,
};

let image = "";
let task = "";

beforeAll(async () => {
  image = await buildImage(podman);
}, 600_000);

afterAll(async () => {
  await podman.close();
  for (const server of [registry, gitServer, model]) server.close();
});

const docker = (...args) => outputOf(compose(args, settings));
const slipway = (...args) => docker("exec", "--no-tty", "edge", "slipway", ...args);
const runners = async () => JSON.parse(await slipway("runner", "list", "--json")).runners;
const statuses = async () => (await runners()).map(({ name, status }) => `${name} ${status}`).sort();
const stateOf = async (container) => JSON.parse(await podman.run("inspect", container))[0].State;

function script(...steps) {
  scripts.push(new Script(steps));
  return scripts.at(-1);
}

function showLogsOnFailure() {
  onTestFailed(async () => console.error(await docker("logs")));
}

/** Starts the services, and gives the sign-in link from the edge's log. */
async function up() {
  await docker("up", "--detach", "--no-build", "--pull", "never");
  const log = compose(["logs", "--follow", "edge"], settings);
  return log.printed(/Slipway is ready: (\S+)\n/).finally(() => log.child.kill());
}

/** Makes a request from the containers' host, and gives the status, or 0 for no answer. */
async function statusOf(url, request = {}) {
  const program =
    "fetch(process.argv[1], JSON.parse(process.argv[2])).then(({ status }) => status, () => 0).then(String).then(console.log)";
  return Number(await outputOf(podman.beside(process.execPath, "--eval", program, url, JSON.stringify(request))));
}

test("one command starts an edge whose link signs in, and a runner that enrols by itself", async () => {
  showLogsOnFailure();
  const link = new URL(await up());
  expect(link.origin).toBe("http://127.0.0.1:7547");
  expect(await statusOf(link.href)).toBe(200);
  const signIn = { method: "POST", headers: { "content-type": "application/json", origin: link.origin } };
  expect(
    await statusOf(`${link.origin}/api/v1/session`, { ...signIn, body: JSON.stringify({ code: link.hash.slice(1) }) }),
  ).toBe(200);

  await expect.poll(runners).toMatchObject([{ name: "compose", status: "ready", profile: { launcher: "container" } }]);
  expect(await docker("exec", "--no-tty", "edge", "grep", "-E", "^(Uid|CapBnd)", "/proc/1/status")).toMatch(
    /^Uid:\t7547\t.*\nCapBnd:\t0+$/,
  );
});

test("the main job runs through the runner's container", async () => {
  showLogsOnFailure();
  const tools = registry.push("tools:1", { layers: [registry.base, layerOf({ "opt/tool": "from the image\n" })] });
  const repository = gitServer.serve(new Remote({ "src/a.txt": "a\n", ".gitignore": "deps\n" }));
  const setup = "mkdir deps; echo installed > deps/state; echo by setup > /etc/made";
  await docker("exec", "--no-tty", "edge", "sh", "-c", `echo '${setup}' > /tmp/setup.sh`);
  await slipway(
    "env",
    "create",
    "app",
    "--repo",
    repository,
    "--image",
    tools,
    "--setup",
    "/tmp/setup.sh",
    "--check",
    "test -d lib",
    "--memory",
    "512M",
  );
  await slipway("env", "build", "app");
  await slipway("env", "publish", "app");

  const first = script(
    run("git mv src lib; cat /opt/tool /etc/made deps/state"),
    run("ls -d /data /enrolment /opt/slipway 2>/dev/null | wc -l; ls /sys/class/net"),
    run("(head -c 1G /dev/zero | tail) > /dev/null 2>&1; echo $?"),
    say("Moved."),
  );
  task = JSON.parse((await slipway("exec", "--env", "app", "--json", first.prompt)).split("\n")[0]).thread_id;
  await slipway("exec", "resume", task, script(run("echo more > lib/b.txt")).prompt);

  expect(first.outputs).toEqual(["from the image\nby setup\ninstalled", "0\nlo", "137"]);
  expect(await slipway("task", "diff", task)).toMatch(/rename to lib\/a.txt.*\+more/s);
  expect(JSON.parse(await slipway("task", "show", task, "--json")).verdict).toBe("passed");
}, 180_000);

test("stopping the runner's container drains it, and lets a running turn end", async () => {
  showLogsOnFailure();
  const held = gate();
  const draining = script(run("echo before > deps/ignored"), held, run("echo after >> deps/ignored"), say("Done."));
  const turn = slipway("exec", "resume", task, draining.prompt);
  await Promise.race([held.reached, turn]);
  const stopped = docker("stop", "runner");
  await expect.poll(statuses).toEqual(["compose draining"]);
  held.release();
  expect(await turn).toBe("Done.");
  await stopped;
  expect(await stateOf("slipway-runner-1")).toMatchObject({ Running: false, ExitCode: 0 });
}, 180_000);

test("the container of the Kubernetes manifests enrols from its Secret, answers its probes and takes the task over", async () => {
  showLogsOnFailure();
  const folder = kustomization(JSON.parse(await slipway("runner", "enrol", "--reusable", "--json")).token);
  const { StatefulSet, ConfigMap } = await kubernetesObjects(folder);
  const [container] = StatefulSet.spec.template.spec.containers;
  const variables = {
    ...ConfigMap.data,
    ...Object.fromEntries(container.env.map(({ name, value }) => [name, value])),
    SLIPWAY_URL: "http://edge:7547",
    SLIPWAY_ALLOW_PRIVATE: settings.SLIPWAY_ALLOW_PRIVATE,
    SLIPWAY_DEFAULT_IMAGE: settings.SLIPWAY_DEFAULT_IMAGE,
  };
  const sources = { data: "claim", enrolment: folder };
  await podman.run(
    ...["run", "--detach", "--pull=never", "--name=pod", "--hostname=slipway-runner-0", "--network=slipway_default"],
    ...[`--privileged=${container.securityContext.privileged}`, "--cgroupns=host"],
    ...Object.entries(variables).map(([name, value]) => `--env=${name}=${value}`),
    ...container.volumeMounts.map(({ name, mountPath }) => `--volume=${sources[name]}:${mountPath}`),
    ...container.ports.map(({ containerPort }) => `--publish=127.0.0.1:${containerPort}:${containerPort}`),
    ...[image, ...container.args],
  );
  onTestFailed(async () => console.error(await podman.beside("podman", "logs", "pod").outcome));
  const probes = () =>
    Promise.all(
      [container.startupProbe, container.livenessProbe, container.readinessProbe].map(({ httpGet }) => {
        const { containerPort } = container.ports.find(({ name }) => name === httpGet.port);
        return statusOf(`http://127.0.0.1:${containerPort}${httpGet.path}`);
      }),
    );
  await expect.poll(probes).toEqual([200, 200, 200]);
  expect(await statuses()).toContain("slipway-runner-0 ready");

  const moved = script(run("cat deps/ignored lib/b.txt /etc/made"));
  await slipway("exec", "resume", task, moved.prompt);
  expect(moved.outputs).toEqual(["before\nafter\nmore\nby setup"]);

  await docker("stop", "edge");
  await expect.poll(probes).toEqual([200, 200, 503]);
}, 180_000);

test("Slipway keeps its tasks when its containers are removed, and a runner that has lost its volume enrols anew", async () => {
  showLogsOnFailure();
  await podman.run("rm", "--force", "--time=0", "pod");
  await docker("down");
  await podman.run("volume", "rm", "slipway_runner");
  await up();
  await expect.poll(statuses).toContain("compose ready");
  expect(await slipway("task", "diff", task)).toContain("+more");
});

test("a runner's container that is not privileged says so", async () => {
  const start = ["runner", "start", "--url", "http://edge:7547", "--token", "unused"];
  const { status, stderr } = await podman.beside(
    "podman",
    "run",
    "--rm",
    "--pull=never",
    "--network=none",
    image,
    ...start,
  ).outcome;
  expect(stderr).toContain("--privileged");
  expect(status).toBe(1);
});
