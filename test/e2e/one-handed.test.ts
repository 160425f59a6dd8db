import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { call, gate, patch, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { App, button, expectStatus, expectText, field, PHONE, region, turn } from "./app.ts";
import { inspect } from "./inspection.ts";
import { nextFrame } from "./waiting.ts";

const app = new App();

const KEYBOARD_PX = 394;
/** How far above the bottom of the glass a thumb gets without the hand letting go. */
const REACH_PX = 600;

/** Gives the middle of a control, which has to be within a thumb's reach without scrolling. */
async function reach(target: Locator): Promise<[x: number, y: number]> {
  const page = target.page();
  await target.waitFor();
  await nextFrame(page);
  await page.evaluate(() =>
    Promise.allSettled(
      document
        .getAnimations()
        .filter(({ effect }) => effect.getTiming().iterations === 1)
        .map(({ finished }) => finished),
    ),
  );
  const { x, y, width, height } = await target.boundingBox();
  const middle = y + height / 2;
  expect.soft(middle, `${target} is too high`).toBeGreaterThan(PHONE.viewport.height - REACH_PX);
  expect.soft(middle, `${target} is off the screen`).toBeLessThan(page.viewportSize().height);
  expect.soft(Math.min(width, height), `${target} is too small`).toBeGreaterThan(43.5);
  return [x + width / 2, middle];
}

/** The browser makes a click of a touch only later, wherever the page is by then, so this waits for that. */
async function thumb(target: Locator): Promise<void> {
  const page = target.page();
  const middle = await reach(target);
  const next = await page.evaluateHandle(() => ({
    click: new Promise((done) => addEventListener("click", () => done(true), { capture: true, once: true })),
  }));
  await page.touchscreen.tap(...middle);
  await next.evaluate(({ click }) => click);
}

/** Writes with the screen's keyboard, which covers the lower half, and sends with a button above it. */
async function write(page: Page, label: string, text: string, send: string): Promise<void> {
  await thumb(field(page, label));
  await page.setViewportSize({ ...PHONE.viewport, height: PHONE.viewport.height - KEYBOARD_PX });
  await page.keyboard.insertText(text);
  await inspect(page, `one-handed-${send.toLowerCase()}`);
  await thumb(button(page, send));
  await page.evaluate(() => document.activeElement.blur());
  await page.setViewportSize(PHONE.viewport);
}

test("with one thumb: start a task, follow it, steer it, approve from the inbox, and review the change", async () => {
  await app.install.publish(new Remote({ "greeting.txt": "Hello\n" }));
  const [working, away] = [gate(), gate()];
  const first = app.install.model.script([say("Reading the greeting.", { pauseAt: working })]);
  const steered = app.install.model.script([
    say("Changing course."),
    away,
    call("exec_command", { cmd: "touch done", sandbox_permissions: "require_escalated", justification: "To mark it." }),
    patch("*** Update File: greeting.txt\n@@\n-Hello\n+Hello, world"),
    say("The greeting is done."),
  ]);
  const page = await app.open("/inbox", { ...PHONE, reducedMotion: "no-preference" });
  const bar = page.getByRole("navigation", { name: "Shortcuts" });

  await thumb(bar.getByRole("link", { name: "New task" }));
  await page.getByText("What should Codex work on?").waitFor();
  await thumb(button(page, /^Task settings/));
  await inspect(page, "one-handed-settings");
  await reach(field(page, "Permissions"));
  await field(page, "Permissions").selectOption("read-only");
  await thumb(button(page.getByRole("dialog"), "Done"));
  await write(page, "Prompt", first.prompt, "Send");
  await expectText(turn(page, 1), "Reading the greeting.");

  await write(page, "Follow-up", steered.prompt, "Steer");
  await expectText(turn(page, 1), steered.prompt);
  working.release();
  await expectText(turn(page, 1), "Changing course.");
  await inspect(page, "one-handed-following");

  await thumb(bar.getByRole("link", { name: /^Inbox/ }));
  away.release();
  await expectText(region(page, "Waiting for an answer"), first.prompt);
  await inspect(page, "one-handed-inbox");
  await thumb(page.getByRole("link", { name: "Open the first" }));
  await region(page, "Request").waitFor();
  await inspect(page, "one-handed-request");
  await thumb(button(region(page, "Request"), "Approve"));
  await expectText(region(page, "Request"), "Make these changes?");
  await inspect(page, "one-handed-patch");
  // With no tap in between, one on the next card could be taken for the rest of a double tap.
  await region(page, "Request").getByRole("heading").tap();
  await thumb(button(region(page, "Request"), "Approve"));
  await expectStatus(page, "Completed");
  await inspect(page, "one-handed-ended");

  await thumb(button(bar, /^Changes/));
  const sheet = page.getByRole("dialog");
  await expectText(sheet, "Hello, world");
  await inspect(page, "one-handed-review");
  await thumb(button(sheet, /^Close/));
  await sheet.waitFor({ state: "hidden" });

  await thumb(button(bar, "Menu"));
  await inspect(page, "one-handed-menu");
  await thumb(button(sheet, /^Close/));
  await sheet.waitFor({ state: "hidden" });
});
