import assert from "node:assert/strict";
import type { Browser, Page } from "playwright-core";
import { DESKTOP, launchBrowser, PHONE } from "../../support/browser.ts";
import { type Install, startInstall } from "../../support/install.ts";
import {
  BUDGETS,
  LOCALES,
  type LoadedCode,
  startBusyTask,
  useBusyTask,
  useList,
  watchCode,
} from "../../support/loaded-code.ts";
import { LATEST_WORDS, seedLongTask, seedTasks } from "../fixtures/history.ts";
import { newDevice, open, type Sight } from "../fixtures/sight.ts";
import { interleave, medians, type Plan, series } from "../sampling.ts";
import { budget, type Figure } from "../table.ts";

const PLAN: Plan = { rounds: 9, warmUps: 1 };
const SIZES = { desktop: DESKTOP, phone: PHONE };

const LIST: Sight = { path: "/", selector: 'nav a[href^="/tasks/"]', text: "Fix ", button: "Menu" };

/** All that the page loads by itself, also after it has shown what was waited for. */
async function settledKilobytes(page: Page, code: LoadedCode): Promise<number> {
  for (let known = -1; known < code.count(); await page.waitForTimeout(1500)) known = code.count();
  return code.kilobytes();
}

/** A person points at a project in the list, goes on to a turn that runs, and types. */
async function* codeInUse(browser: Browser): AsyncIterable<Figure> {
  await using install = await startInstall();
  await startBusyTask(install);
  for (const [language, locale] of Object.entries(LOCALES)) {
    await using page = await newDevice(browser, install, { ...DESKTOP, locale });
    const code = watchCode(page);
    for (const [screen, use, most] of [
      ["the task list with a mouse on a project", useList, BUDGETS.list],
      ["the list and then a running conversation", useBusyTask, BUDGETS.conversation],
    ] as const) {
      await use(page);
      const value = await settledKilobytes(page, code);
      yield { measure: `Gzipped JavaScript for ${screen}, ${language}`, unit: "kB", value, ...budget(most) };
    }
  }
}

/** From the key's event to the frame that shows its letter. */
async function timeKeystroke(page: Page): Promise<number> {
  await page.evaluate(() => {
    globalThis.typed = new Promise((drawn) => {
      const time = ({ timeStamp }: Event) =>
        requestAnimationFrame(() => setTimeout(() => drawn(performance.now() - timeStamp)));
      addEventListener("keydown", time, { once: true, capture: true });
    });
  });
  await page.keyboard.press("a");
  return page.evaluate(() => globalThis.typed);
}

async function* typing(page: Page, sight: Sight): AsyncIterable<Figure> {
  await open(page, sight);
  const composer = page.getByRole("main").locator("textarea");
  await composer.click();
  const keys = series("Slipway", () => timeKeystroke(page));
  await interleave({ rounds: 41, warmUps: 0 }, keys);
  assert.equal(await composer.inputValue(), "a".repeat(41));
  yield { measure: "A keystroke in a task of 60,000 events, phone", unit: "ms", ...medians(keys, keys), ...budget(50) };
}

/** The web app in Chromium with a long history, whose runner has stopped. */
export async function* workbenchList(install: Install): AsyncIterable<Figure> {
  await using small = await startInstall();
  await seedTasks(small, 50);
  await seedTasks(install, 4999);
  const task = await seedLongTask(install);
  const latest: Sight = { path: `/tasks/${task}`, selector: "article p", text: LATEST_WORDS };
  await using browser = await launchBrowser();

  for (const [name, size] of Object.entries(SIZES)) {
    const opening = (on: Install, sight: Sight) => async (): Promise<number> => {
      await using page = await newDevice(browser, on, size);
      return await open(page, sight);
    };
    const many = series("Slipway", opening(install, LIST));
    const few = series("A list of 50", opening(small, LIST));
    const turn = series("Slipway", opening(install, latest));
    await interleave(PLAN, many, few, turn);
    const list = { measure: `Opening a list of 5,000 tasks, ${name}`, unit: "ms", ...medians(many, few) } as const;
    yield { ...list, target: { atMost: 1.5 } };
    yield { ...list, ...budget(1000) };
    const measure = `Opening the latest turn of 60,000 events, ${name}`;
    yield { measure, unit: "ms", ...medians(turn, turn), ...budget(1000) };

    for (const [screen, sight, most] of [
      ["the task list", LIST, BUDGETS.list],
      ["a conversation with code and a table", latest, BUDGETS.conversation],
    ] as const) {
      await using page = await newDevice(browser, install, size);
      const code = watchCode(page);
      await open(page, sight);
      const value = await settledKilobytes(page, code);
      yield { measure: `Gzipped JavaScript for ${screen}, ${name}`, unit: "kB", value, ...budget(most) };
    }
  }
  yield* typing(await newDevice(browser, install, PHONE), latest);
  yield* codeInUse(browser);
}
