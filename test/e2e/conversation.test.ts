import type { Locator } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { gate, run, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { App, button, expectStatus, expectText, field, turn } from "./app.ts";

const app = new App();
let environment: string;

const numbered = (count: number, line: (number: number) => string): string[] =>
  Array.from({ length: count }, (_, index) => line(index + 1));

const distanceToEnd = (box: Locator): Promise<number> =>
  box.evaluate(({ scrollHeight, scrollTop, clientHeight }) => scrollHeight - scrollTop - clientHeight);

beforeAll(async () => {
  const story = numbered(40, (number) => `line ${number}\n`).join("");
  environment = await app.install.publish(new Remote({ "story.md": story, "old.txt": "old\n" }));
});

test("hostile Markdown, output and file names stay text", async () => {
  const image = "<img src=x onerror=alert(1)>";
  const markdown = [
    "<script>document.title = 'ran'</script>",
    `Inline ${image} &lt;b&gt; &copy;`,
    "![tracker](https://tracker.test/pixel.png)",
    "[script](javascript:alert(1)) [encoded](&#106;avascript:alert(1)) [docs](https://docs.test/page)",
  ].join("\n\n");
  const { id } = await app.install.runTask(environment, [run(`echo '${image}' | tee '${image}'`), say(markdown)]);
  const page = await app.open(`/tasks/${id}?panel=changes`);
  await button(page, /^Worked for/).click();
  await button(page, /^Ran echo/).click();

  await expectText(field(page, "Command output"), image);
  await expectText(turn(page, 1), `<script>document.title = 'ran'</script>Inline ${image} <b> ©`);
  await expectText(page.getByRole("complementary"), `+${image}`);
  expect(await page.getByRole("main").locator("img, script, b").count()).toBe(0);
  const links = await page
    .locator(".markdown a")
    .evaluateAll((anchors) => anchors.map((link) => ["href", "target", "rel"].map((name) => link.getAttribute(name))));
  expect(links).toEqual([
    ["https://tracker.test/pixel.png", "_blank", "noopener noreferrer"],
    ["https://docs.test/page", "_blank", "noopener noreferrer"],
  ]);
});

test("huge output is cut with a label, and loads whole on request", async () => {
  const { id } = await app.install.runTask(environment, [run("seq 30000; exit 3"), say("Counted.")]);
  const page = await app.open(`/tasks/${id}`);
  await button(page, /^Worked for/).click();
  await button(page, /^Ran seq.*exit 3$/).click();
  await page.getByText("Cut for length.").waitFor();
  expect(await field(page, "Command output").textContent()).not.toContain("\n15000\n");

  await button(page, /^Load all/).click();
  await expectText(field(page, "Command output"), "\n15000\n");
});

test("the view follows a stream, lets go when one scrolls up, and holds its place as older pages load", async () => {
  const [first, second] = [gate(), gate()];
  const notes = numbered(150, (number) => `Note ${number}.`).map((text) => say(text));
  const more = (name: string) => say(numbered(30, (number) => `${name} ${number}.`).join("\n\n"), { deltas: 20 });
  const { id } = await app.install.startTask(environment, [
    ...notes,
    first,
    more("Early"),
    second,
    more("Late"),
    gate(),
  ]);
  const journal = app.install.followTask(id);
  await journal.until(({ entries }) => entries.some(({ text }) => text === "Note 150."));
  const page = await app.open(`/tasks/${id}`);
  const conversation = field(page, "Conversation");
  await page.getByText("Note 150.").waitFor();
  expect(await page.getByText("Note 1.").count()).toBe(0);

  first.release();
  await page.getByText("Early 30.").waitFor();
  await expect.poll(() => distanceToEnd(conversation)).toBeLessThan(2);

  const before = await page.getByText("Note 60.").evaluate((note) => {
    note.closest("section")?.scrollTo({ top: 100 });
    return note.getBoundingClientRect().top;
  });
  await page.getByText("Note 1.").waitFor();
  second.release();
  await page.getByText("Late 30.").waitFor();
  const after = await page.getByText("Note 60.").evaluate((note) => note.getBoundingClientRect().top);
  expect(Math.abs(after - before)).toBeLessThan(2);

  await button(page, "Go to the end").click();
  await expect.poll(() => distanceToEnd(conversation)).toBeLessThan(2);
  await button(page, "Stop").click();
  await expectStatus(page, "Interrupted");
});

test("the diff shows renames and binaries, and loads a file only when it is seen or asked for", async () => {
  const commands = [
    "mkdir docs && mv story.md docs/tale.md && sed -i 's/line 20$/line twenty/' docs/tale.md",
    String.raw`rm old.txt; printf '\0\1\2' > logo.png; seq 50000 > huge.txt; seq 300 > page.txt; echo last > z.txt`,
  ];
  const { id } = await app.install.runTask(environment, [run(commands.join("; ")), say("Rearranged.")]);
  const page = await app.open(`/tasks/${id}`);
  const loaded: (string | null)[] = [];
  page.on("request", (request) => loaded.push(new URL(request.url()).searchParams.get("path")));
  await page.getByRole("link", { name: "View diff" }).click();

  const changes = page.getByRole("complementary", { name: "Changes" });
  await expectText(changes, /6 files changed.*Renamed from story\.md.*20−line 2020\+line twenty/);
  await expectText(changes, /This diff is large.*A binary file/);
  expect(loaded).not.toContain("z.txt");
  expect(loaded).not.toContain("huge.txt");

  await button(changes, "Show it").click();
  await expectText(changes, "Show more (48,001 lines left)");
  await button(changes.getByRole("list"), /z\.txt/).click();
  await expectText(changes, "+last");
});

test("the task list is live, and pages as it scrolls", async () => {
  const page = await app.open("/");
  const rows = page.getByRole("navigation", { name: "Tasks" }).getByRole("listitem");
  const { client, team } = app.install;
  await field(page, "Prompt").waitFor();
  // An unknown branch ends each task before it needs Codex.
  for (const prompt of numbered(55, (number) => `Filler ${number}`)) {
    await client.call("POST /teams/:team/tasks", { team, body: { environment, prompt, branch: "missing" } });
  }
  const total = await app.taskCount();
  await expect.poll(() => rows.getByRole("img", { name: "Failed" }).count()).toBe(55);

  await page.reload();
  await expect.poll(() => rows.count()).toBe(50);
  await rows.last().scrollIntoViewIfNeeded();
  await expect.poll(() => rows.count()).toBe(total);
});

test("a task that does not exist says so", async () => {
  const page = await app.open("/tasks/nosuchtask");
  await expectText(page.getByRole("alert"), "nosuchtask");
});
