import fs from "node:fs";
import type { Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { gate, patch, run, say, think } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { App, button, choose, DESKTOP, expectStatus, expectText, field, PHONE, turn } from "./app.ts";
import { inspect } from "./inspection.ts";
import { noisePicture } from "./pictures.ts";
import { conversationOf } from "./places.ts";

const app = new App();
let environment: string;
let answered: string;

const DEVICES = Object.entries({ desktop: DESKTOP, phone: PHONE });
const CODE =
  'export function total(items: Item[]): number {\n  // In cents.\n  return items.length * 250 + fee("card");\n}';
const CHART =
  '<svg xmlns="http://www.w3.org/2000/svg" width="240" height="60"><path d="M8 52 70 30 140 38 232 8" fill="none" stroke="#3e68e3" stroke-width="3"/></svg>';
const ANSWER = [
  "The total was wrong in [cart.ts](/workspace/shop/src/cart.ts:12); see `src/cart.ts:3` and [the notes](my notes.md#L2-L3).",
  `\`\`\`ts\n${CODE}\n\`\`\``,
  "| Basket | Before | After |\n| --- | ---: | ---: |\n| Small | $5 | $7.50 |\n| Large | $10 | $12.50 |",
  String.raw`With $n$ items and \(\pmb{f}\) as the fee, for $5 or $10 under $HOME/$USER:`,
  String.raw`$$T = f + \sum_{i=1}^{n} \frac{p_i}{100}$$`,
  `![Totals by day](chart.svg) ![Noise](data:image/png;base64,${noisePicture("noise.png", 24).buffer.toString("base64")})`,
].join("\n\n");

const pictureWidths = (page: Page): Promise<number[]> =>
  page.locator(".markdown img").evaluateAll((images) => images.map((image) => image.naturalWidth));
const clipboardOf = (page: Page): Promise<string> => page.evaluate(() => navigator.clipboard.readText());

beforeAll(async () => {
  const cart = Array.from({ length: 20 }, (_, index) => `const line${index + 1} = 0;\n`).join("");
  const files = { "src/cart.ts": cart, "my notes.md": "One\nTwo\nThree\n", "chart.svg": CHART };
  environment = await app.install.publish(new Remote(files, { name: "shop" }));
  const steps = [
    think("**Finding the total**\n\nIt is probably in the cart."),
    say("I will look at the cart first."),
    run("cat src/cart.ts"),
    run("grep -rn discount src"),
    run(String.raw`printf '\033[32mpass\033[0m small\n\033[1;31mfail\033[0m large\n'; exit 2`),
    patch("*** Update File: src/cart.ts\n@@\n-const line12 = 0;\n+const line12 = 250;\n"),
    say(ANSWER),
  ];
  answered = (await app.install.runTask(environment, steps)).id;
});

test.for(DEVICES)("on a %s, an answer has code, a table, maths, images and links to lines", async ([, device]) => {
  const page = await app.open(`/tasks/${answered}`, { ...device, permissions: ["clipboard-read", "clipboard-write"] });
  await expectText(page.locator("pre .hljs-keyword"), /export.*return/s);
  await expect.poll(() => page.locator("math").count()).toBe(3);
  await expectText(turn(page, 1), "for $5 or $10 under $HOME/$USER:");
  await expectText(page.getByRole("row").last(), "Large$10$12.50");
  await expect.poll(() => pictureWidths(page)).toEqual([240, 24]);
  await inspect(page, "answer");

  await button(page, "Copy code").click();
  await expect.poll(() => clipboardOf(page)).toBe(CODE);
  const addressOf = (name: string) => page.getByRole("link", { name, exact: true }).first().getAttribute("href");
  expect(await addressOf("src/cart.ts:3")).toBe(`/tasks/${answered}?panel=files&file=src%2Fcart.ts&line=3`);
  expect(await addressOf("the notes")).toBe(`/tasks/${answered}?panel=files&file=my+notes.md&line=2`);
  await page.getByRole("link", { name: "cart.ts", exact: true }).click();
  await expectText(page.locator(".cm-activeLine"), "const line12 = 250;");
});

test.for(DEVICES)("on a %s, folded progress opens to short rows, and commands to their output", async ([, device]) => {
  const page = await app.open(`/tasks/${answered}`, device);
  await expectText(turn(page, 1), /Worked for [^·]*· 6 stepsThe total was wrong/);
  await button(page, /^Worked for/).press("Enter");
  await expectText(
    turn(page, 1),
    /Finding the totalI will look at the cart first\.Readcart\.tsSearched fordiscount in srcno matchesRanprintf.*exit 2Edited/,
  );
  await button(page, "Finding the total").click();
  await button(page, /^Ran printf/).click();
  await expectText(turn(page, 1), /It is probably in the cart.*pass small\nfail large\nExit status 2/s);
  const colourOf = (text: string) =>
    page.getByText(text, { exact: true }).evaluate((span) => getComputedStyle(span).color);
  expect(new Set(await Promise.all(["pass", "fail", "small"].map(colourOf))).size).toBe(3);
  await conversationOf(page).evaluate((scroller) => scroller.scrollTo(0, 0));
  await inspect(page, "progress");
});

test("half-written Markdown shows no marks", async () => {
  const held = gate();
  const text = "A **bold** start.\n\n```js\nconst a = 1;\n```\n\nThen **more and [a link](https://docs.te";
  const { id } = await app.install.startTask(environment, [say(text, { deltas: 30, pauseAt: held })]);
  const page = await app.open(`/tasks/${id}`);
  await expectText(page.locator(".markdown strong"), /^bold\nmore and a link$/);
  await expectText(page.locator(".hljs-keyword"), "const");
  expect(await page.locator(".markdown a").count()).toBe(0);
  held.release();
  await expectStatus(page, "Completed");
});

test.for(DEVICES)(
  "on a %s, a task can be linked to, copied and exported, also over plain http",
  async ([name, device]) => {
    const page = await app.open("/icon.svg", { ...device, permissions: ["clipboard-read", "clipboard-write"] });
    await page.addInitScript((isPlain) => {
      const { clipboard } = navigator;
      window.readClipboard = () => clipboard.readText();
      if (isPlain) delete Navigator.prototype.clipboard;
    }, name === "phone");
    await page.goto(`/tasks/${answered}`);
    const copied = () => expect.poll(() => page.evaluate(() => window.readClipboard()));

    await choose(page, "Task actions", "Copy a link");
    await copied().toBe(`${app.install.url}/tasks/${answered}`);
    await choose(page, "Task actions", "Copy the working directory");
    await copied().toBe("/workspace/shop");
    await choose(page, "Task actions", "Copy as Markdown");
    await copied().toMatch(/I will look at the cart first.*The total was wrong/s);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      choose(page, "Task actions", "Export as Markdown"),
    ]);
    expect(download.suggestedFilename()).toMatch(/\.md$/);
    expect(fs.readFileSync(await download.path(), "utf8")).toContain(CODE);

    await button(page, "Copy the answer").click();
    await copied().toBe(ANSWER);
    await button(page, "Copy a link to the answer").click();
    await copied().toMatch(/\?entry=\d+$/);
    await page.goto(await page.evaluate(() => window.readClipboard()));
    await expectText(page.locator("[aria-current=location]"), /^The total was wrong/);
  },
);

test("a task that sleeps is not woken for its images until a person asks", async () => {
  await app.install.restart();
  const { client, team } = app.install;
  const isAwake = async () => (await client.call("GET /teams/:team/tasks/:task", { team, task: answered })).awake;
  await expect.poll(isAwake).toBe(false);
  const page = await app.open(`/tasks/${answered}`, PHONE);
  await field(page, "Follow-up").waitFor();
  await expect.poll(() => pictureWidths(page)).toEqual([24]);
  await inspect(page, "answer-asleep");
  expect(await isAwake()).toBe(false);

  await button(page, /^Show Totals by day/).tap();
  await expect.poll(() => pictureWidths(page)).toEqual([240, 24]);
});
