import type { Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { App, button, DESKTOP, expectText, field, PHONE, turn } from "./app.ts";
import { positionOf, seedLongTurns } from "./long-turns.ts";
import { conversationOf, distanceToEnd, scrollTo, topOf } from "./places.ts";

const app = new App();
let id: string;

const DEVICES = Object.entries({ desktop: DESKTOP, phone: PHONE });
const drawnRows = (page: Page): Promise<number> => conversationOf(page).locator("[data-index]").count();
const marked = (page: Page) => conversationOf(page).locator("[aria-current=location]");

beforeAll(async () => {
  id = await seedLongTurns(app.install);
});

test("a phone opens the latest of 60,000 events without a runner, types, and gets older turns as it scrolls", async () => {
  const { client, team } = app.install;
  const page = await app.open("/icon.svg", PHONE);
  let received = 0;
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => (received += payload.length)));
  await page.goto(`/tasks/${id}`);
  await expectText(turn(page, 31), "Answer 31.");
  await field(page, "Follow-up").pressSequentially("Still quick");
  expect(await field(page, "Follow-up").inputValue()).toBe("Still quick");
  await expect.poll(() => distanceToEnd(page)).toBeLessThan(2);
  expect(received).toBeLessThan(300_000);

  await conversationOf(page).hover();
  await expect
    .poll(async () => {
      await page.mouse.wheel(0, -800);
      return conversationOf(page).textContent();
    })
    .toMatch(/Prompt 10\..*Answer 10\..*Prompt 11\.[^A]*Worked for [^A]* 5,999 steps/);
  expect(await drawnRows(page)).toBeLessThan(100);
  const task = await client.call("GET /teams/:team/tasks/:task", { team, task: id });
  expect(task).toMatchObject({ awake: false, status: "idle" });
});

test.for(DEVICES)("on a %s, a link unfolds the step that it names in few round trips", async ([, device]) => {
  const page = await app.open("/icon.svg", device);
  let requests = 0;
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => (requests += payload.includes("older"))));
  await page.goto(`/tasks/${id}?entry=${positionOf(2, 100)}`);

  await expectText(marked(page), /^Rancheck 2\.100.*Output 2\.100/);
  expect(await topOf(marked(page))).toBeCloseTo(72, -1);
  expect(await marked(page).evaluate((row) => row === document.activeElement)).toBe(true);
  expect(requests).toBeLessThan(10);
  expect(await drawnRows(page)).toBeLessThan(100);

  await button(page, "Go to the end").click();
  await expectText(turn(page, 31), "Answer 31.");
  await expect.poll(() => distanceToEnd(page)).toBeLessThan(2);
});

test.for(DEVICES)("on a %s, a huge turn holds its place and what is open in it", async ([, device]) => {
  const page = await app.open(`/tasks/${id}?entry=${positionOf(11, 3001)}`, device);
  const conversation = conversationOf(page);
  await expectText(marked(page), "Note 11.3001.");
  const step = button(page, "Ran check 11.3002");
  await step.click();
  await expectText(field(page, "Command output"), "Output 11.3002");

  // Every frame on the way up moves the text by just what was scrolled, also while pages arrive.
  const jumps = await conversation.evaluate(async (scroller) => {
    // The newest observer is the last thing to run before a frame is painted.
    const painting = () =>
      new Promise((resolve) => {
        requestAnimationFrame(() => {
          const observer = new ResizeObserver(() => resolve(observer.disconnect()));
          observer.observe(scroller);
        });
      });
    // Under a finger, what arrives above is made up for without scrolling.
    if (navigator.maxTouchPoints > 0) scroller.dispatchEvent(new TouchEvent("touchstart"));
    const found = [];
    await painting();
    while (!scroller.textContent.includes("Note 11.2701.")) {
      const row = [...scroller.querySelectorAll("[data-index]")].find((each) => each.getBoundingClientRect().top > 150);
      const expected = row.getBoundingClientRect().top + Math.min(400, scroller.scrollTop);
      // When a finger scrolls, the page learns of the position and gets the event at once.
      scroller.scrollBy(0, -400);
      scroller.dispatchEvent(new Event("scroll"));
      await painting();
      const jump = row.getBoundingClientRect().top - expected;
      if (Math.abs(jump) > 2) found.push(jump);
    }
    return found;
  });
  expect(jumps).toEqual([]);

  await conversation.focus();
  await page.keyboard.press("End");
  await expectText(turn(page, 31), "Answer 31.");
  await button(turn(page, 31), /^Worked for/).focus();
  expect(await step.count()).toBe(0);
  await page.evaluate((address) => history.pushState(null, "", address), `?entry=${positionOf(11, 3000)}`);
  await expectText(conversation, /Output 11\.3000.*Output 11\.3002/s);
});

test.for(DEVICES)("on a %s, a task is as it was left when one comes back", async ([, device]) => {
  const page = await app.open(`/tasks/${id}`, device);
  await button(turn(page, 31), /^Worked for/).click();
  await button(page, "Ran check 31.4").click();
  const note = page.getByText("Note 31.3.");
  await scrollTo(note);
  await conversationOf(page).evaluate((scroller) => scroller.scrollBy(0, 9));
  const before = await topOf(note);

  await page.getByRole("link", { name: /^Inbox/ }).click();
  await conversationOf(page).waitFor({ state: "detached" });
  await page.goBack();
  await expectText(field(page, "Command output"), "Output 31.4");
  await expect.poll(async () => Math.abs((await topOf(note)) - before)).toBeLessThan(2);
});
