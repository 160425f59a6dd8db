import type { Page } from "playwright-core";
import { expect } from "vitest";
import { button, field } from "./app.ts";

/** Sends a follow-up with a key. */
export async function submit(page: Page, text: string, key: "Enter" | "Tab"): Promise<void> {
  await field(page, "Follow-up").fill(text);
  await page.keyboard.press(key);
  await expect.poll(() => field(page, "Follow-up").inputValue()).toBe("");
}

/** Attaches a file that holds its own name. */
export async function attach(page: Page, name: string): Promise<void> {
  await page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(name) });
  await button(page, `Remove ${name}`).waitFor();
}

/** A repository's file that gives Codex a skill. */
export function skillFile(name: string, description: string): Record<string, string> {
  return {
    [`.agents/skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: ${description}\n---\nThe steps of ${name}.\n`,
  };
}
