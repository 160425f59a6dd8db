import fs from "node:fs";
import { afterAll, expect, test } from "vitest";
import { gate, httpError, run, type Step, say, together } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { scratchDirectory } from "../support/scratch.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall();
afterAll(() => slipway.close());
const remote = new Remote({
  "apps/web/index.ts": "export {};\n",
  "apps/api/index.ts": "export {};\n",
  ".agents/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies things up.\n---\nSort the imports.\n",
});
const environment = await slipway.publish(remote);

const json = async (...args: string[]) => JSON.parse(await slipway.output(...args, "--json"));
const created = async (...args: string[]): Promise<string> => (await slipway.output(...args)).trim();
const listed = async (...args: string[]): Promise<string[]> =>
  (await json("task", "list", ...args)).tasks.map(({ id }) => id);

async function exec(steps: Step[], ...flags: string[]): Promise<{ id: string; outputs: string[] }> {
  const script = slipway.model.script(steps);
  const [first = ""] = (await slipway.output("exec", "--json", ...flags, script.prompt)).split("\n");
  return { id: JSON.parse(first).thread_id, outputs: script.outputs };
}

test("projects and groups are made, changed, ordered and deleted by name", async () => {
  const [one, two] = [await created("group", "create", "One"), await created("group", "create", "二")];
  await slipway.output("project", "create", "A", "--group", "one", "-C", "./apps/web/", "-C", "apps/api");
  await slipway.output("project", "create", "B", "--group", one);
  await slipway.output("project", "update", "a", "--name", "Site", "--env", environment, "-C", "apps/api", "-C", ".");
  await slipway.output("project", "move", "Site", "--after", "B");
  await slipway.output("group", "move", "二", "--first");
  await slipway.output("group", "rename", two, "Two");
  expect(await slipway.output("group", "list")).toMatch(/Two\n.* One +B, Site\n$/);
  expect(await slipway.output("project", "list")).toMatch(new RegExp(`Site +One +${environment} +apps/api, \\.\n`));

  expect((await slipway.cli("project", "delete", "B")).status).toBe(2);
  await slipway.output("project", "delete", "B", "--yes");
  await slipway.output("group", "delete", "One", "--yes");
  expect(await json("project", "list")).toMatchObject({
    projects: [{ name: "Site", group: null }],
    groups: [{ name: "Two" }],
  });
});

test("a name that fits several projects is refused with their ids, and one that fits none is not found", async () => {
  const ids = [await created("project", "create", "Twin"), await created("project", "create", "TWIN")];
  const ambiguous = await slipway.cli("task", "list", "--project", "twin");
  expect(ambiguous.status).toBe(2);
  for (const id of ids) expect(ambiguous.stderr).toContain(id);
  expect(await slipway.cli("task", "list", "--project", "triplet")).toMatchObject({ status: 1, stdout: "" });
});

test("a task takes its project's environment and directory, and moves on to another's", async () => {
  await slipway.output("project", "create", "Web", "--env", environment, "-C", "apps/web");
  await slipway.output("project", "create", "Api", "-C", "apps/api");
  const { id, outputs } = await exec([run("pwd")], "--project", "Web");
  expect(outputs).toEqual(["/workspace/app/apps/web"]);
  expect(await listed("--project", "Web", "--state", "completed", "--since", "1h", "--env", environment)).toEqual([id]);
  expect(await listed("--project", "Web", "--state", "failed")).toEqual([]);
  expect(await listed("--unfiled")).not.toContain(id);

  await slipway.output("task", "move", id, "--project", "Api");
  expect((await slipway.followUp(id, [run("pwd")])).outputs).toEqual(["/workspace/app/apps/api"]);
  expect(await slipway.output("task", "show", id)).toMatch(/^In +the project "Api"$/m);
  await slipway.output("task", "move", id, "--no-project");
  await slipway.output("task", "archive", id);
  expect(await listed("--unfiled", "--all")).toContain(id);
});

test("a message points to files and skills, and an unknown skill sends nothing", async () => {
  expect(await slipway.output("skill", "list", "--env", environment)).toMatch(/^tidy +\w+ +Tidies things up\.$/m);
  const flags = ["--env", environment, "-C", "apps/api", "--file", "apps/web/index.ts", "--skill", "tidy"];
  const { id, outputs } = await exec([run("pwd")], ...flags);
  expect(outputs).toEqual(["/workspace/app/apps/api"]);
  expect((await slipway.cli("task", "send", id, "Again", "--skill", "untidy")).status).toBe(1);
  expect(await json("task", "send", id, "Again", "--skill", "tidy")).toMatchObject({ turn: 2 });
  expect(await slipway.output("task", "export", id)).toMatch(
    /- File: `apps\/web\/index.ts`\n- Skill: `tidy`\n.*> Again\n\n- Skill: `tidy`/s,
  );
});

test("the inbox has failures before reviews, and keeps its marks", async () => {
  const failed = await slipway.runTask(environment, [httpError(400, { message: "No way" })]);
  const ready = await slipway.runTask(environment, [run("touch new.txt")]);
  const marks = async (): Promise<[string, boolean][]> =>
    (await json("inbox")).items
      .map(({ task, unread }) => [task.id, unread])
      .filter(([id]) => id === failed.id || id === ready.id);
  await expect.poll(marks).toEqual([
    [failed.id, true],
    [ready.id, true],
  ]);
  expect(await slipway.output("inbox")).toMatch(new RegExp(`^${failed.id} +unread +failed .*No way`, "m"));

  await slipway.output("inbox", "read", "--all");
  await slipway.output("inbox", "unread", failed.id);
  await slipway.output("inbox", "done", ready.id);
  expect(await marks()).toEqual([[failed.id, true]]);
  expect((await slipway.cli("inbox", "done")).status).toBe(2);
});

test("search finds two Chinese characters and a piece of an identifier", async () => {
  const { id } = await slipway.runTask(environment, [say("已修复登录问题 in \u001b[2JparseLeapYear.")]);
  await expect.poll(() => slipway.output("search", "登录", "leapye")).toMatch(new RegExp(`^${id} +reply `, "m"));
  expect(await slipway.output("search", "登录")).not.toContain("\u001b");
  expect(await json("search", '"登录 leap"', "--task", id)).toEqual({ hits: [], next: null });
});

test("an export has every page of the history, long output whole, and a warning while a turn runs", async () => {
  const held = gate();
  const messages = Array.from({ length: 120 }, (_, index) => say(`Message ${index}.`));
  const long = Array.from({ length: 9000 }, (_, index) => `w${index}`).join(" ");
  const task = await DrivenTask.start(slipway, environment, [
    together(...messages, run("printf '\\033[31mred\\033[0m'; touch a.txt; exit 3")),
    held,
    say(long),
  ]);
  await held.reached;
  expect((await slipway.output("task", "export", task.id)).match(/Turn 1 was still running/g)).toHaveLength(2);
  held.release();
  await task.ended();
  await slipway.output("task", "rename", task.id, '修复 "登录"');

  const directory = scratchDirectory();
  await slipway.output("task", "export", task.id, "-o", directory);
  const markdown = fs.readFileSync(`${directory}/task-${task.id}.md`, "utf8");
  expect(markdown.match(/^Message \d+\.$/gm)).toEqual(messages.map((_, index) => `Message ${index}.`));
  expect(markdown).toContain("```text\nred\n```\n\nExit status 3");
  expect(markdown).toContain(`### Answer\n\n${long}\n\n### Changed files\n\n- \`a.txt\`: added`);
  expect(markdown).not.toContain("still running");
  const { headers } = await task.call("GET /transcript");
  expect(headers.get("content-type")).toBe("text/markdown; charset=utf-8");
  expect(headers.get("content-disposition")).toContain(`UTF-8''${encodeURIComponent("修复-登录")}-${task.id}.md`);
});
