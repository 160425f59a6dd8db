import { execFileSync } from "node:child_process";
import { afterAll, expect, test } from "vitest";
import { call, run, say } from "../../runner/scripted/steps.ts";
import { extensionsOf, firstRequestOf, marketplaceFiles, skillText, zipOf } from "../support/extensions.ts";
import { Remote } from "../support/git.ts";
import { startGitServer } from "../support/git-server.ts";
import { startInstall } from "../support/install.ts";
import { operatorOf } from "../support/people.ts";
import { scratchDirectory } from "../support/scratch.ts";
import { DrivenTask } from "../support/task.ts";
import { reaching, startWebHost } from "../support/web-host.ts";
import { readZip } from "../support/zip.ts";

const git = await startGitServer();
const published = new Map<string, string | Buffer>();
const registry = await startWebHost(0, ({ url }, response) =>
  response.writeHead(published.has(url) ? 200 : 404).end(published.get(url)),
);
const install = await startInstall(reaching(git, registry));
afterAll(async () => {
  await install.close();
  git.close();
  registry.close();
});

const operator = await operatorOf(install);
const [admin, member] = [operator, await operator.invite("Member")].map(extensionsOf);
const remote = new Remote({
  ".agents/skills/lint/SKILL.md": skillText("lint"),
  "more/extra/SKILL.md": skillText("extra"),
});
const [environment, other] = await Promise.all([install.publish(remote), install.publish(remote)]);
const [HERE, OWN] = [{ scope: "environment", environment }, { scope: "personal" }];

const start = (name = environment, options = {}) => DrivenTask.run(install, name, [say("Done.")], options);
const CODEXS_OWN = ["imagegen", "openai-docs", "skill-creator", "skill-installer"];
const offeredIn = (played): string[] =>
  firstRequestOf(played)
    .match(/(?<=\\n- )[\w:-]+(?=: \(file: )/g)
    .filter((name) => !CODEXS_OWN.includes(name))
    .sort();

test("skills reach only the tasks of their scope, and a person's own leave a task that is shared", async () => {
  await admin.add({ kind: "skill", text: `\uFEFF${skillText("teams").replaceAll("\n", "\r\n")}` });
  await admin.add({ kind: "skill", text: skillText("heres") }, HERE);
  await admin.add({ kind: "skill", text: skillText("mine") }, OWN);
  const theirs = await member.add({ kind: "skill", text: skillText("theirs") }, OWN);
  await expect(member.add({ kind: "skill", text: skillText("pushy") })).rejects.toMatchObject({ code: "forbidden" });
  await expect(admin.about(theirs, "GET /skill")).rejects.toMatchObject({ code: "not_found" });
  await expect(member.about((await member.list())[0], "DELETE")).rejects.toMatchObject({ code: "forbidden" });

  const task = await start();
  expect(offeredIn(task)).toEqual(["heres", "lint", "mine", "teams"]);
  expect(offeredIn(await start(other, { shared: true }))).toEqual(["lint", "teams"]);

  const { skills } = await install.about(environment, "GET /skills");
  const { name, path } = skills.find((skill) => skill.name === "mine");
  expect(firstRequestOf(await start(environment, { references: [{ kind: "skill", name, path }] }))).toContain(
    "The body of mine.",
  );

  await task.call("PUT /sharing", { body: { shared: true } });
  expect((await task.play(run("ls /etc/codex/skills"), say("Done."))).outputs).toEqual(["heres\nteams"]);
});

test("the repository's and Codex's own skills have switches, and extra roots add more", async () => {
  await admin.add({ kind: "skillRoot", name: "more" }, HERE);
  await admin.add({ kind: "skillSwitch", name: "lint", enabled: false });
  await admin.about(
    (await admin.list()).find(({ name }) => name === "teams"),
    "PATCH",
    { enabled: false },
  );
  const { skills } = await admin.inspect("skills", { environment });
  expect(Object.fromEntries(skills.map(({ name, source, enabled }) => [name, [source, enabled]]))).toMatchObject({
    lint: ["repository", false],
    extra: ["other", true],
    heres: ["extension", true],
    "skill-creator": ["codex", true],
  });
  expect(offeredIn(await start())).toEqual(["extra", "heres", "mine"]);

  await admin.add({ kind: "skillSwitch", name: "lint", enabled: true }, OWN);
  expect(offeredIn(await start())).toContain("lint");
});

test("skills come from an archive or from Git, their scripts run, and a running task gets what is synced", async () => {
  const files = {
    "pack/zipped/SKILL.md": skillText("zipped"),
    "pack/zipped/go.sh": "#!/bin/sh\necho Ran.",
    "__MACOSX/pack/SKILL.md": "",
  };
  await admin.upload("skills", zipOf(files));
  const library = new Remote({
    "skills/fetched/SKILL.md": skillText("fetched", "Does first."),
    "other/SKILL.md": skillText("unwanted"),
  });
  const { extensions } = await admin.save({ kind: "skills", git: { url: git.serve(library), path: "skills" } });
  expect(extensions).toMatchObject([{ name: "fetched", source: { from: "git", path: "skills/fetched" } }]);

  const task = await DrivenTask.start(install, environment, [
    run("/etc/codex/skills/zipped/go.sh; touch /etc/codex/skills/zipped/go.sh 2>&-; echo $?"),
    say("Done."),
  ]);
  expect((await task.ended()).outputs).toEqual(["Ran.\n1"]);
  library.commit({ "skills/fetched/SKILL.md": skillText("fetched", "Does second.", "The second body.") });
  await admin.about(extensions[0], "POST /sync");
  const { name, path } = (await task.call("GET /skills")).skills.find((skill) => skill.name === "fetched");
  const sent = await task.send([say("Done.")], { references: [{ kind: "skill", name, path }] });
  expect(firstRequestOf(await task.ended(2, sent.script))).toContain("The second body.");
});

test("an archive that leads outside its folder, or has a faulty skill, saves nothing", async () => {
  const before = await admin.list();
  const good = { "good/SKILL.md": skillText("good") };
  await expect(admin.upload("skills", zipOf({ ...good, "good/../../escaped": "" }))).rejects.toThrow(
    "leads outside its folder",
  );
  await expect(admin.upload("skills", zipOf({ ...good, "bad/SKILL.md": "---\nname: bad\n---\n" }))).rejects.toThrow(
    "bad/SKILL.md is not a skill: description is required",
  );
  await expect(admin.add({ kind: "skill", text: skillText("zipped"), version: 7 })).rejects.toMatchObject({
    code: "edit_conflict",
  });
  expect(await admin.list()).toEqual(before);
});

test("a marketplace's plugin is browsed, installed, used, synced and uninstalled", async () => {
  const shop = new Remote(marketplaceFiles());
  const marketplace = await admin.add({ kind: "marketplace", git: { url: git.serve(shop) } });
  expect((await member.about(marketplace, "GET /plugins")).plugins).toMatchObject([
    {
      name: "greeter",
      contents: { skills: [{ name: "greet" }], servers: ["waver"], apps: ["calendar"] },
      obstacle: null,
    },
    { name: "tracker" },
    { name: "hosted", obstacle: expect.stringContaining("of the kind remote") },
  ]);

  const plugin = await admin.add({ kind: "plugin", name: "greeter@shop" }, HERE);
  const offered = await install.about(environment, "GET /skills");
  expect(offered.plugins).toEqual([{ name: "greeter@shop", description: "Greets people." }]);
  const { name, path } = offered.skills.find((skill) => skill.name === "greeter:greet");
  const references = [
    { kind: "plugin", name: "greeter@shop" },
    { kind: "skill", name, path },
  ];
  const task = await DrivenTask.start(
    install,
    environment,
    [call("wave", {}, { namespace: "mcp__waver" }), say("Done.")],
    { references },
  );
  expect((await task.ended()).outputs[0]).toContain("Waved.");
  expect(firstRequestOf(task)).toMatch(/Capabilities from the .greeter.* plugin/);
  expect(firstRequestOf(task)).toContain("The body of greet.");
  expect(offeredIn(task)).toContain("greeter:greet");
  expect(offeredIn(await start(other))).not.toContain("greeter:greet");

  const waver = async () => (await admin.list(environment)).find((each) => each.name === "waver");
  await admin.add(
    { kind: "server", name: "waver", transport: (await waver()).transport, disabledTools: ["wave"] },
    HERE,
  );
  shop.commit(marketplaceFiles({ release: "2.0.0" }));
  await admin.about(marketplace, "POST /sync");
  await admin.about(plugin, "POST /sync");
  expect(await waver()).toMatchObject({ plugin: "greeter@shop", disabledTools: ["wave"] });
  expect(firstRequestOf(await start(environment, { references }))).toContain("Greets as of 2.0.0.");

  await admin.about(plugin, "DELETE");
  expect((await admin.list(environment)).filter(({ kind }) => kind === "server")).toEqual([]);
  expect(offeredIn(await start())).not.toContain("greeter:greet");
});

test("a member installs from an uploaded marketplace for themselves", async () => {
  const inFolder = Object.entries(marketplaceFiles({ release: "3.0.0" })).map(([path, content]) => [
    `shop-main/${path}`,
    content,
  ]);
  await member.upload("marketplace", zipOf(Object.fromEntries(inFolder)), OWN);
  expect(await member.add({ kind: "plugin", name: "greeter@shop" }, OWN)).toMatchObject({ release: "3.0.0" });
  expect((await member.inspect("servers", { environment })).servers).toMatchObject([
    { name: "waver", source: "plugin", state: "ready" },
  ]);
  expect((await member.inspect("skills", { environment })).skills).toContainEqual(
    expect.objectContaining({ name: "greeter:greet", source: "plugin" }),
  );
  expect((await admin.inspect("servers")).servers).toEqual([]);
});

test("the team's export has its extensions and their files, and nobody's own", async () => {
  const archive = readZip(Buffer.from(await (await operator.call("GET /teams/:team/export")).arrayBuffer()));
  const rows = String(archive["extensions.jsonl"])
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(rows.map(({ name }) => name)).toContain("zipped");
  expect(rows.filter(({ scope }) => scope === "personal")).toEqual([]);
  const bundles = Object.keys(archive).filter((name) => name.startsWith("bundles/"));
  expect(bundles.sort()).toEqual(rows.flatMap(({ bundle }) => (bundle ? `bundles/${bundle}` : [])).sort());
});

test("a marketplace may have a name that Codex keeps for itself, and describe a plugin in its own entry", async () => {
  const entry = { name: "plain", source: "./", strict: false, description: "Is plain.", skills: ["./all/wanted"] };
  const files = {
    ".agents/plugins/marketplace.json": JSON.stringify({ name: "openai-curated", plugins: [entry] }),
    "all/wanted/SKILL.md": skillText("wanted"),
    "all/other/SKILL.md": skillText("other"),
  };
  await admin.upload("marketplace", zipOf(files));
  await admin.add({ kind: "plugin", name: "plain@openai-curated" });
  expect(offeredIn(await start()).filter((name) => name.startsWith("plain:"))).toEqual(["plain:wanted"]);
});

test("a plugin comes from an npm package, in the release that its entry asks for", async () => {
  const versions = {};
  function publish(version: string, more = {}, ...flags: string[]) {
    const directory = scratchDirectory({
      "package/.codex-plugin/plugin.json": JSON.stringify({ name: "packed", version }),
      "package/skills/pack/SKILL.md": skillText("pack"),
      ...more,
    });
    published.set(`/${version}.tgz`, execFileSync("tar", ["-czC", directory, ...flags, "package"]));
    versions[version] = { dist: { tarball: `${registry.url}/${version}.tgz` } };
  }
  for (const version of ["1.0.0", "1.1.0", "2.0.0", "2.1.0", "3.0.0"]) publish(version);
  publish("4.0.0", { "package/out": "" }, "-P", "--transform=s,/out,/../../out,");
  publish("5.0.0", { "package/big": " ".repeat(25 * 2 ** 20) });
  published.set("/3.0.0.tgz", published.get("/3.0.0.tgz").subarray(0, -60));
  published.set("/@acme%2fpacked", JSON.stringify({ "dist-tags": { latest: "2.0.0", next: "2.1.0" }, versions }));
  async function installFrom(given: object) {
    const source = { source: "npm", package: "@acme/packed", registry: `${registry.url}/`, ...given };
    const listing = JSON.stringify({ name: "packages", plugins: [{ name: "packed", source }] });
    await admin.upload("marketplace", zipOf({ ".agents/plugins/marketplace.json": listing }));
    return (await admin.add({ kind: "plugin", name: "packed@packages" })).release;
  }

  expect(await installFrom({})).toBe("2.0.0");
  expect(await installFrom({ version: "^1" })).toBe("1.1.0");
  expect(await installFrom({ version: "^2" })).toBe("2.0.0");
  expect(await installFrom({ version: "next" })).toBe("2.1.0");
  for (const [given, cause] of [
    [{ version: "9" }, "no release matches 9"],
    [{ version: "3" }, "cannot be installed"],
    [{ version: "4" }, "leads outside its folder"],
    [{ version: "5" }, "An archive may have"],
    [{ package: "absent" }, "answered 404"],
    [{ package: "../a" }, "is not a package's name"],
    [{ registry: `http://${registry.host}` }, "must be an https URL"],
  ])
    await expect(installFrom(given)).rejects.toThrow(cause);
  expect(await admin.list()).toContainEqual(expect.objectContaining({ name: "packed@packages", release: "2.1.0" }));
  expect(offeredIn(await start())).toContain("packed:pack");
});
