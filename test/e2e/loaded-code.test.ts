import { beforeAll, expect, test } from "vitest";
import { BUDGETS, LOCALES, startBusyTask, useBusyTask, useList, watchCode } from "../support/loaded-code.ts";
import { App, DESKTOP, PHONE } from "./app.ts";

const app = new App();

beforeAll(async () => {
  await startBusyTask(app.install);
});

test.each([
  ["a desk", "English", DESKTOP],
  ["a desk", "Chinese", DESKTOP],
  ["a phone", "Chinese", PHONE],
] as const)("on %s in %s, the list and a running conversation load little code", async (_, language, size) => {
  const page = await app.open("/icon.svg", { ...size, locale: LOCALES[language] });
  const code = watchCode(page);
  await useList(page);
  expect(await code.kilobytes()).toBeLessThan(BUDGETS.list);
  await useBusyTask(page);
  expect(await code.kilobytes()).toBeLessThan(BUDGETS.conversation);
  await page.getByRole("button", { name: language === "Chinese" ? "批准" : "Approve", exact: true }).waitFor();
  expect(code.optionalModules()).toEqual([]);

  await page.getByRole("button", { name: language === "Chinese" ? "语音" : "Voice", exact: true }).click();
  await page.getByRole("dialog").waitFor();
  expect(code.optionalModules()).toContain("web/voice/voice.tsx");
});
