import { once } from "node:events";
import http from "node:http";
import os from "node:os";
import { afterAll, expect, test } from "vitest";
import { run } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { MODEL_KEY, startInstall } from "../support/install.ts";
import { scratchDirectory } from "../support/scratch.ts";

async function service(answer, address = "127.0.0.2") {
  const server = http.createServer((_request, response) => response.end(answer));
  await once(server.listen(0, address), "listening");
  afterAll(() => server.close());
  return `${address}:${server.address().port}`;
}

const [listed, unlisted, closed] = [await service("listed"), await service("unlisted"), await service("closed")];
const [near, nearUnlisted, nearClosed] = await Promise.all(
  ["near", "unlisted", "closed"].map((answer) => service(answer, "127.0.0.1")),
);
const byName = (await service("named", "127.0.0.1")).replace("127.0.0.1", "localhost");
const cargo = `${scratchDirectory({ ".cargo/bin/tool": "#!/bin/sh\necho tool works\n", ".cargo/credentials.toml": "token" })}/.cargo`;
const slipway = await startInstall({
  args: [listed, unlisted, near, nearUnlisted, byName].flatMap((host) => ["--allow-private", host]),
  env: { PATH: `${cargo}/bin:${process.env.PATH}`, OPERATOR_SECRET: "of-the-host" },
});
afterAll(() => slipway.close());

const remote = new Remote({ "a.txt": "a\n" });
const plain = await slipway.publish(remote);
const outputsOf = async (...commands) =>
  (
    await slipway.runTask(
      plain,
      commands.map((command) => run(command)),
    )
  ).outputs;

test("a sandbox sees the host's toolchains, and none of its other files or variables", async () => {
  const hidden = [
    slipway.data,
    slipway.home,
    remote.url,
    `${cargo}/credentials.toml`,
    "/etc/shadow",
    "/etc/ssh",
    `${os.homedir()}/.profile`,
    "/slipway/store",
  ];
  expect(
    await outputsOf(
      `sh ${cargo}/bin/tool`,
      `ls -d ${hidden.join(" ")} 2>/dev/null | wc -l`,
      "printenv OPERATOR_SECRET || echo unset",
      "touch /usr/x /etc/x /x /slipway/scripts/x 2>&1 | wc -l",
    ),
  ).toEqual(["tool works", "0", "unset", "4"]);
});

test("a sandbox has no privileges, no other network and no model key", async () => {
  const [start, end] = [MODEL_KEY.slice(0, -1), MODEL_KEY.slice(-1)];
  expect(
    await outputsOf(
      "id -un; grep -E '^Cap(Prm|Eff|Amb)' /proc/self/status | cut -f 2 | sort -u",
      "tail -n +3 /proc/net/dev | cut -d : -f 1 | xargs",
      `grep -rlas '${start}[${end}]' /proc/[0-9]*/environ $CODEX_HOME /etc ~ /slipway/given | wc -l`,
    ),
  ).toEqual(["agent\n0000000000000000", "lo", "0"]);
});

test("Codex's own sandbox works nested inside", async () => {
  const readOnly =
    "/slipway/codex/bin/codex sandbox -c sandbox_mode=read-only -- sh -c 'cat a.txt; echo b > a.txt' 2>&1";
  const [output] = await outputsOf(readOnly);
  expect(output).toMatch(/^a$/m);
  expect(output).toContain("Read-only file system");
});

test("a build reaches what the operator allows, and a task only what its environment lists too", async () => {
  const fetchAll = [listed, unlisted, closed]
    .map((host) => `curl -fs http://${host}/ || printf refused; echo`)
    .join("; ");
  const name = await slipway.publish(remote, { setup: `(${fetchAll}) > ~/fetched`, allowedHosts: [listed, closed] });
  const { outputs, entries } = await slipway.runTask(name, [
    run("xargs < ~/fetched"),
    run(`(${fetchAll}) | xargs`),
    run(`curl -s --noproxy '*' http://${listed}/ || echo no way round`),
  ]);

  expect(outputs).toEqual(["listed unlisted refused", "listed refused refused", "no way round"]);
  const notices = entries.filter(({ body }) => body.kind === "notice").map(({ text }) => text);
  expect(notices).toEqual([expect.stringContaining(unlisted), expect.stringContaining(closed)]);
});

test("the same holds for the runner's loopback, whose other ports are the sandbox's own", async () => {
  const fetchAll = `for host in ${near} ${byName} ${nearUnlisted} ${nearClosed}; do curl -fs $host || printf refused; echo; done | xargs`;
  const name = await slipway.publish(remote, {
    setup: `${fetchAll} > ~/fetched`,
    allowedHosts: [near, byName, nearClosed],
    checks: [fetchAll],
  });
  const ownServer = `require("http").createServer((_, response) => response.end("own")).listen(${nearClosed.split(":")[1]}, async () => {
    console.log(await (await fetch("http://${nearClosed}")).text()); process.exit() })`;
  const { outputs, entries } = await slipway.runTask(name, [
    run("cat ~/fetched"),
    run(fetchAll),
    run(`touch changed; node --no-warnings -e '${ownServer}'`),
  ]);

  expect(outputs).toEqual(["near named unlisted refused", "near named refused refused", "own"]);
  expect(entries.find(({ body }) => body.kind === "check").text).toBe("near named refused refused\n");
});

test("a repository at a private address is refused unless the operator allows it", async () => {
  const { problem } = await slipway.build(await slipway.createEnvironment(`http://${closed}/app.git`));
  expect(problem).toMatchObject({ code: "address_refused", message: expect.stringContaining("--allow-private") });
});

test("tasks have the home directory, the variables and the exports that setup left", async () => {
  const setup =
    "mkdir ~/tools; printf 'echo mine' > ~/tools/mine; chmod +x ~/tools/mine\nexport PATH=~/tools:$PATH GREETING=\"$WHO's here\"\nexit 0";
  const name = await slipway.publish(remote, { setup, variables: { WHO: "$(it)", API_TOKEN: "a=b" } });
  expect((await slipway.runTask(name, [run('mine; echo "$GREETING $API_TOKEN"')])).outputs).toEqual([
    "mine\n$(it)'s here a=b",
  ]);
});

test("a build ends although its setup leaves a process running or reads its input", async () => {
  const build = await slipway.build(
    await slipway.createEnvironment(remote, { setup: "sleep 600 &\ncat\necho finished" }),
  );
  expect(build).toMatchObject({ status: "succeeded", log: expect.stringContaining("finished") });
});
