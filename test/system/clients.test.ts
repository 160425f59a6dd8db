import { hash, randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { run } from "../../runner/scripted/steps.ts";
import { git, Remote } from "../support/git.ts";
import { startGitServer } from "../support/git-server.ts";
import { startInstall } from "../support/install.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { writeFiles } from "../support/scratch.ts";
import { reaching, startWebHost } from "../support/web-host.ts";

const SECRET = "real-value";

const library = new Remote({ "file.txt": "content\n" });
git(library.url, "update-server-info");
const guarded = await startWebHost(0, ({ url, headers: { authorization } }, response) => {
  const file = path.join(library.url, url.replace(/\?.*/, ""));
  if (![`Bearer ${SECRET}`, `Basic ${btoa(`me:${SECRET}`)}`].includes(authorization))
    response.writeHead(401, { "www-authenticate": "Basic" }).end();
  else if (url === "/file") response.end("content");
  else fs.readFile(file, (error, bytes) => response.writeHead(error ? 404 : 200).end(bytes));
});
const [registry, forge] = await Promise.all([startNpmRegistry(5, 3), startGitServer()]);
forge.credentials = "me:forge-token";

// Java takes no address of 127.0.0.0/8 through a proxy, so the server goes by a name.
const host = guarded.host.replace("127.0.0.2", "registry.test");
const { args, env } = reaching({ host }, registry, forge);
const nameServer = `--import ${import.meta.resolve("../support/test-dns.js")}`;
const slipway = await startInstall({ args, env: { ...env, NODE_OPTIONS: nameServer } });
afterAll(async () => {
  await slipway.close();
  for (const server of [guarded, registry, forge]) server.close();
});

const save = (name, value) => slipway.about(name, "PUT /values", { body: { values: [value] } });

test("curl, Git, Node, Python and Java use the proxy and a network secret unconfigured, and a task's own server directly", async () => {
  const remote = new Remote({
    "get.js":
      "fetch(process.argv[2], { headers: { authorization: 'Bearer ' + process.env.TOKEN } }).then((r) => r.text()).then(console.log)",
    "get.py": `import os, sys, urllib.request as u
print(u.urlopen(u.Request(sys.argv[1], headers={"Authorization": "Bearer " + os.environ["TOKEN"]})).read().decode())`,
    "Get.java": `import java.net.URI; import java.net.http.*;
      class Get { public static void main(String[] url) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(url[0])).header("Authorization", "Bearer " + System.getenv("TOKEN"));
        System.out.println(HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString()).body());
      } }`,
  });
  const services = [
    { name: "own", command: "printf content > /tmp/file; python3 -m http.server 8000 -d /tmp", port: 8000 },
  ];
  const name = await slipway.publish(remote, { allowedHosts: [host], services });
  await save(name, { kind: "network", name: "TOKEN", value: SECRET, hosts: [host] });
  // The machine's own Node may be older than 22.21, whose fetch is the first to read the proxy variables.
  const node = "/slipway/node/node get.js";
  const clients = ['curl -fsS -H "Authorization: Bearer $TOKEN"', node, "python3 get.py", "java Get.java"];
  const { id, outputs } = await slipway.runTask(name, [
    run(`git clone --quiet "https://me:$TOKEN@${host}/" /tmp/copy && cat /tmp/copy/file.txt`),
    ...[`https://${host}/file`, "http://localhost:8000/file"].flatMap((url) =>
      clients.map((client) => run(`${client} ${url} 2>&1 | tail -n 1`)),
    ),
  ]);
  expect(outputs).toEqual(Array(9).fill("content"));
  const { hosts } = await slipway.client.call("GET /teams/:team/tasks/:task/network", { team: slipway.team, task: id });
  expect(hosts).toMatchObject([{ host: "registry.test", blocked: 0, secrets: ["TOKEN"] }]);
});

test("npm ci installs from a private registry through the proxy, in setup and in a task", async () => {
  const draft = { setup: "npm ci", allowedHosts: [registry.host], buildNetwork: "hosts", taskNetwork: "hosts" };
  const name = await slipway.createEnvironment(new Remote(registry.project), draft);
  await save(name, { kind: "network", name: "NPM_TOKEN", value: SECRET, hosts: [registry.host] });
  await slipway.republish(name);
  const { outputs, entries } = await slipway.runTask(name, [
    run(`npm ci --silent --cache /tmp/cold && node -p 'require("part-4")'`),
  ]);
  expect(outputs).toEqual(["4"]);
  expect(registry.seen).toEqual(Array(10).fill(`Bearer ${SECRET}`));
  expect(entries.filter(({ body }) => body.blocked)).toEqual([]);
});

test.each(["a private forge", "a local path"])(
  "Git LFS files from %s have their content, also after the branch has moved",
  async (where) => {
    const remote = new Remote({ ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" });
    function commitModel(isUploaded = true): string {
      const bytes = randomBytes(2 * 2 ** 20);
      const oid = hash("sha256", bytes);
      if (isUploaded) forge.objects.set(oid, bytes);
      if (isUploaded) writeFiles(remote.url, { [`lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: bytes });
      remote.commit({
        "model.bin": `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${bytes.length}\n`,
      });
      return oid;
    }
    const first = commitModel();
    const draft = { taskNetwork: "off", checks: ["test $(wc -c < model.bin) -gt 2000000"] };
    const name = await slipway.createEnvironment(where === "a local path" ? remote : forge.serve(remote), draft);
    await save(name, { kind: "repository", name: forge.host, value: forge.credentials });
    await slipway.republish(name);
    const look = run("git status --short; sha256sum model.bin");
    expect((await slipway.runTask(name, [look])).outputs).toEqual([`${first}  model.bin`]);

    const second = commitModel();
    const { outputs, task } = await slipway.runTask(name, [look, run("touch new")]);
    expect([outputs[0], task.changes.files, task.turn.checks[0].status]).toEqual([`${second}  model.bin`, 1, "passed"]);

    commitModel(false);
    expect((await slipway.build(name)).problem.message).toContain("Git LFS");
  },
);
