import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import type { RunOptions } from "axe-core";
import type { Page } from "playwright-core";
import { expect } from "vitest";
import { type App, DESKTOP, PHONE } from "./app.ts";
import { nextFrame } from "./waiting.ts";

/** Names a directory that gets a picture of every screen. */
const PICTURES = process.env.SLIPWAY_SCREENSHOTS;

const AXE = fs.readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Loading axe costs more than running it, so a document gets it once. */
async function violations(page: Page, rules: RunOptions): Promise<string[]> {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(`${AXE};undefined`);
  return page.evaluate(async (options) => {
    // The only frames are those that a preview keeps out of reach.
    const results = await window.axe.run({ ...options, iframes: false, resultTypes: ["violations"] });
    return results.violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
  }, rules);
}

function smallTargets(page: Page): Promise<string[]> {
  return page.locator("a:not(.markdown *), button, input, select, textarea").evaluateAll((controls) =>
    controls
      .filter((control) => control.checkVisibility())
      .filter((control) => {
        const { width, height } = (control.closest("label, .xterm") ?? control).getBoundingClientRect();
        return Math.min(width, height) < 43.5;
      })
      .map((control) => control.outerHTML),
  );
}

function sidewaysScrollers(page: Page): Promise<string[]> {
  return page.locator("html, body *:not(.markdown *, input, [role=tablist])").evaluateAll((elements) =>
    elements
      .filter((element) => element.scrollWidth > element.clientWidth + 1)
      .filter(
        (element) => element.matches("html, main, section[tabindex]") || getComputedStyle(element).overflowX === "auto",
      )
      .map((element) => element.outerHTML.slice(0, 200)),
  );
}

/** Checks what is on screen in light and dark. */
export async function inspect(page: Page, name: string): Promise<void> {
  const width = page.viewportSize()?.width;
  await page
    .getByRole("status", { name: /^(Loading|加载中)$/ })
    .first()
    .waitFor({ state: "detached" });
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    // A terminal learns of the scheme from an event, and then draws itself anew.
    await nextFrame(page);
    if (PICTURES) await page.screenshot({ path: path.join(PICTURES, `${name}-${width}-${colorScheme}.png`) });
    const found = await violations(page, colorScheme === "dark" ? { runOnly: ["color-contrast"] } : {});
    expect.soft(found, `${name} at ${width}, ${colorScheme}`).toEqual([]);
  }
  expect.soft(await sidewaysScrollers(page), `${name} at ${width}`).toEqual([]);
  if (width === PHONE.viewport.width) expect.soft(await smallTargets(page), name).toEqual([]);
}

/** Opens `address` on a desktop and on a phone, and inspects it once `prepare` is done. */
export async function visit(
  app: App,
  name: string,
  address: string,
  prepare: (page: Page) => Promise<unknown>,
): Promise<void> {
  for (const device of [DESKTOP, PHONE]) {
    const page = await app.open(address, { ...device, deviceScaleFactor: PICTURES ? 2 : 1 });
    await prepare(page);
    await inspect(page, name);
    await page.close();
  }
}
