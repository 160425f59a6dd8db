import fs from "node:fs";
import type { Locator, Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { limits } from "../../protocol/limits.ts";
import { run, say } from "../../runner/scripted/steps.ts";
import { ChannelClient } from "../support/channel.ts";
import { Remote } from "../support/git.ts";
import { setVisible } from "../support/pocket.ts";
import { App, button, choose, DESKTOP, expectText, field, openPanel, PHONE, region } from "./app.ts";
import { inspect, visit } from "./inspection.ts";
import { noisePicture } from "./pictures.ts";
import { editor, fileTabs, numbered, TaskFiles, treeItem } from "./task-files.ts";
import { nextFrame } from "./waiting.ts";

const ODD_NAMES = ["a b#1%20?.txt", "<img src=x onerror=alert(1)>.txt", "说明 مرحبا 🚀.txt"];
const BINARY = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const CODE = `import { readFile } from "node:fs/promises";

/** Adds up the prices in a basket, and rounds the sum to whole cents so that no fraction is ever charged. */
export async function total(path: string): Promise<number> {
  const prices: number[] = JSON.parse(await readFile(path, "utf8"));
  return Math.round(prices.reduce((sum, price) => sum + price, 0) * 100) / 100;
}
`;

const app = new App({ args: ["--sleep-after", "1"] });
let environment: string;
let files: TaskFiles;

beforeAll(async () => {
  environment = await app.install.publish(
    new Remote({
      "docs/guide.md": "# Guide\n\nSee [the sum](../src/total.ts#L6) and [the rest](../odd).\n\n![A logo](logo.png)\n",
      "docs/logo.png": noisePicture("logo.png", 40).buffer,
      "docs/mark.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"><script>alert(1)</script></svg>',
      "src/total.ts": CODE,
      "long.txt": numbered(2000),
      "out.bin": BINARY,
      ...Object.fromEntries(ODD_NAMES.map((name) => [`odd/${name}`, `in ${name}\n`])),
    }),
  );
  const huge = `yes | head -c ${limits.textFileBytes + 1} > huge.log`;
  const many = "mkdir many && cd many && echo '*' > .gitignore && seq -w 5000 | xargs touch";
  files = new TaskFiles(app.install, (await app.install.runTask(environment, [run(`${huge}; ${many}`)])).id);
  // Or it would fall asleep between two tests, and each would wait for its 5,000 files to be put away and brought back.
  const watcher = await ChannelClient.toFiles(app.install, files.id);
  return () => watcher.channel.close();
});

const activeLine = (page: Page) => page.locator(".cm-activeLine");
const clipboard = (page: Page): Promise<string> => page.evaluate(() => navigator.clipboard.readText());

function scrollDown(scroller: Locator, pixels: number): Promise<unknown> {
  return scroller.evaluate((box, top) => {
    box.scrollBy({ top });
    return new Promise((resolve) => box.addEventListener("scroll", resolve));
  }, pixels);
}

async function untilAsleep(id: string): Promise<void> {
  await app.install.followTask(id).until(({ head }) => !head.awake);
}

test("a sleeping task says that it wakes, and a hidden page lets it sleep again and then catches up", async () => {
  const own = new TaskFiles(app.install, (await app.install.runTask(environment, [say("Done.")])).id);
  await untilAsleep(own.id);
  const page = await app.open(`/tasks/${own.id}`);
  const said = page.getByText("Waking the task…").waitFor();
  await page.route(/\/files\?/, (route) => said.then(() => route.continue()));
  await openPanel(page, "Files");
  await treeItem(page, "src").waitFor();

  await setVisible(page, false);
  await untilAsleep(own.id);
  await own.write("meanwhile.txt", "");
  await setVisible(page, true);
  await treeItem(page, "meanwhile.txt").waitFor();
});

test("the keyboard alone walks a tree of 5,000 files, of which only a screenful exists", async () => {
  const page = await app.open(files.href());
  await page.getByRole("tree").focus();
  await page.keyboard.type("ma");
  await page.keyboard.press("ArrowRight");
  await treeItem(page, "0001").waitFor();
  expect(await page.getByRole("treeitem").count()).toBeLessThan(80);
  for (const key of ["ArrowDown", "ArrowDown", "ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);
  await treeItem(page, "0001").waitFor({ state: "detached" });

  await page.keyboard.press("Enter");
  await treeItem(page, "0001").waitFor();
  for (const key of ["End", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  await expectText(editor(page), "line 1");
  await treeItem(page, "5000").waitFor();
});

test("a link to a file brings its row of the tree into view", async () => {
  const page = await app.open(files.href("many/4000"));
  await treeItem(page, "3999").waitFor();
  await page.goto(files.href("src/total.ts"));
  await treeItem(page, "5000").waitFor();
  const { y, height } = (await treeItem(page, "total.ts").boundingBox()) ?? expect.fail("The row is not drawn.");
  expect(y + height).toBeLessThanOrEqual(DESKTOP.viewport.height);
});

test("a tree that cannot be read says why across the panel, and can be tried again", async () => {
  const page = await app.open("/icon.svg");
  // A watch that begins would read the tree again by itself.
  await page.routeWebSocket(/files\/socket/, () => {});
  await page.goto(`/tasks/${files.id}`);
  await page.route(/\/files\?/, (route) => route.abort());
  const panel = await openPanel(page, "Files");
  await expectText(panel.getByRole("alert"), "did not answer");
  expect((await panel.getByRole("alert").boundingBox())?.width).toBeGreaterThan(400);
  await page.unrouteAll();
  await button(panel, "Try again").click();
  await treeItem(page, "src").waitFor();
});

test("a fuzzy search opens a file highlighted, where it can be searched, wrapped and copied", async () => {
  const page = await app.open(files.href(), { ...DESKTOP, permissions: ["clipboard-read", "clipboard-write"] });
  await field(page, "Search files").fill("srctot");
  await page.keyboard.press("Enter");
  const keyword = editor(page).getByText("export", { exact: true });
  await keyword.waitFor();
  expect(await keyword.evaluate((element) => getComputedStyle(element).color)).toBe("rgb(143, 53, 181)");
  expect(await treeItem(page, "total.ts").getAttribute("aria-selected")).toBe("true");

  await page.keyboard.press("Control+f");
  await field(page, "Find").fill("prices");
  await page.getByText("1 of 3").waitFor();
  await page.keyboard.press("Shift+Enter");
  await page.getByText("3 of 3").waitFor();
  expect(await page.locator(".cm-searchMatch").count()).toBe(3);
  await page.keyboard.press("Escape");
  await expectText(activeLine(page), "return Math.round");

  const overflows = () => page.locator(".cm-scroller").evaluate((box) => box.scrollWidth > box.clientWidth);
  expect(await overflows()).toBe(true);
  await choose(page, "File actions", "Wrap lines");
  await expect.poll(overflows).toBe(false);
  await choose(page, "File actions", "Copy path");
  await expect.poll(() => clipboard(page)).toBe("src/total.ts");
  await choose(page, "File actions", "Copy content");
  await expect.poll(() => clipboard(page)).toBe(CODE);
  await button(page, "Find in the file").click();
  await inspect(page, "files-code");
});

test("a tab is reused, and keeps its place across tabs, a closed panel and a reload", async () => {
  const page = await app.open(files.href("long.txt", 300));
  await expectText(activeLine(page), /^line 300$/);
  await choose(page, "File actions", "Go to line");
  await page.keyboard.type("1200\n");
  await expectText(activeLine(page), /^line 1200$/);
  expect(page.url()).toContain("line=1200");
  await page.keyboard.press("Shift+End");
  await expect.poll(() => page.url()).not.toContain("line=");
  const top = async () => Math.round((await activeLine(page).boundingBox())?.y ?? 0);
  // The editor draws the line at once, and scrolls to it in the next frame.
  await nextFrame(page);
  const centred = await top();
  await scrollDown(page.locator(".cm-scroller"), 207);

  async function expectPlace(): Promise<void> {
    await expectText(activeLine(page), /^line 1200$/);
    await expect.poll(top).toBe(centred - 207);
  }
  await treeItem(page, "out.bin").click();
  await page.getByText("Cannot be shown").waitFor();
  await treeItem(page, "long.txt").click();
  await expectPlace();
  expect(await fileTabs(page).allTextContents()).toEqual(["long.txt", "out.bin"]);
  await button(page, "Close the panel").click();
  await openPanel(page, "Files");
  await expectPlace();
  await page.reload();
  await expectPlace();
  await editor(page).focus();
  await expect.poll(() => page.evaluate(() => String(getSelection()))).toBe("line 1200");

  await fileTabs(page).first().press("Delete");
  await page.getByText("Cannot be shown").waitFor();
});

test("Markdown has a preview with relative images and links, and its source", async () => {
  await visit(app, "files-markdown", files.href("docs/guide.md"), async (page) => {
    const preview = region(page, "Preview of guide.md");
    const logo = preview.getByRole("img", { name: "A logo" });
    await expect.poll(() => logo.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBe(40);
    await preview.getByRole("link", { name: "the sum" }).click();
    await expectText(activeLine(page), "return Math.round");
    await fileTabs(page).getByText("guide.md").click();
    await preview.getByRole("link", { name: "the rest" }).click();
    await treeItem(page, ODD_NAMES[0]).waitFor();
    await fileTabs(page).getByText("guide.md").click();
    await button(page, "Source").click();
    await expectText(editor(page), "# Guide");
    await button(page, "Preview").click();
    await logo.waitFor();
    expect(await fileTabs(page).allTextContents()).toEqual(["guide.md", "total.ts"]);
  });
});

test("a Markdown preview keeps its place too", async () => {
  await files.write("docs/long.md", numbered(300, "\n\n"));
  const page = await app.open(files.href("docs/long.md"));
  const preview = region(page, "Preview of long.md");
  await preview.getByText("line 300").waitFor();
  await scrollDown(preview, 2500);
  await page.reload();
  await expect.poll(() => preview.evaluate((box) => box.scrollTop)).toBe(2500);
});

test("an HTML page runs in the panel", async () => {
  await files.write("page.html", '<main><h1></h1></main><script>document.querySelector("h1").append(6 * 7)</script>');
  await visit(app, "files-html", files.href("page.html"), (page) =>
    page.frameLocator("iframe").frameLocator("iframe").getByRole("heading", { name: "42" }).waitFor(),
  );
});

test("pictures are shown, and binary and huge files are offered as downloads instead of text", async () => {
  const page = await app.open(files.href("docs/logo.png"));
  await page.getByText("40 × 40").waitFor();
  await inspect(page, "files-picture");
  await treeItem(page, "mark.svg").click();
  await page.getByText("30 × 20").waitFor();
  await treeItem(page, "huge.log").click();
  await page.getByText("Too large to open").waitFor();
  await treeItem(page, "out.bin").click();
  await page.getByText("Cannot be shown").waitFor();
  expect(await editor(page).count()).toBe(0);
  await inspect(page, "files-binary");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  expect(fs.readFileSync(await download.path())).toEqual(BINARY);
});

test("on a phone, names with spaces, signs, markup and any script open, reload and download", async () => {
  const page = await app.open(files.href(), PHONE);
  await treeItem(page, "odd").tap();
  await treeItem(page, ODD_NAMES[0]).waitFor();
  await inspect(page, "files-tree");
  for (const name of ODD_NAMES) {
    await treeItem(page, name).tap();
    await expectText(editor(page), `in ${name}`);
    await page.reload();
    await expectText(editor(page), `in ${name}`);
    const [download] = await Promise.all([page.waitForEvent("download"), choose(page, "File actions", "Download")]);
    expect(fs.readFileSync(await download.path(), "utf8")).toBe(`in ${name}\n`);
    await button(page, "File tree").tap();
  }
  await field(page, "Search files").fill("说明");
  await page.getByRole("option", { name: ODD_NAMES[2] }).waitFor();
  await inspect(page, "files-search");
});

test("an archived task's files can be read but not changed, and a task without a workspace has none", async () => {
  const { id } = await app.install.runTask(environment, [say("Done.")]);
  const { client, team } = app.install;
  await client.call("PATCH /teams/:team/tasks/:task", { team, task: id, body: { archived: true } });
  const page = await app.open(new TaskFiles(app.install, id).href("src/total.ts"));
  await editor(page).press("x");
  await expectText(editor(page), /^import/);
  await button(page, "File actions").click();
  await expectText(button(page.locator(":popover-open"), /^Delete/), "Restore the task to change its files.");

  const failed = await app.install.runTask(environment, [], "no-such-branch");
  await page.goto(new TaskFiles(app.install, failed.id).href());
  await page.getByText("No files yet").waitFor();
});
