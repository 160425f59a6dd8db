import type { Locator, Page } from "playwright-core";
import type { NewTask } from "../../protocol/tasks.ts";
import type { Step } from "../../runner/scripted/steps.ts";
import type { Install } from "../support/install.ts";
import { DrivenTask } from "../support/task.ts";
import { button, PHONE } from "./app.ts";

export function sidebar(page: Page): Locator {
  return page.getByRole("navigation", { name: "Tasks" });
}

/** On a phone, the sidebar is a sheet. */
export async function showSidebar(page: Page): Promise<void> {
  if (page.viewportSize()?.width === PHONE.viewport.width) await button(page, "Menu").click();
  await button(sidebar(page), /^Recent/).waitFor();
}

export function sidebarRow(page: Page, name: string): Locator {
  return sidebar(page)
    .getByRole("listitem")
    .filter({ has: page.getByTitle(name, { exact: true }) });
}

/** The names of the sidebar's groups, projects and tasks, each indented as it is there. */
export function sidebarOutline(page: Page): Promise<string[]> {
  return sidebar(page)
    .getByRole("listitem")
    .evaluateAll((items) =>
      items.flatMap((item) => {
        const name = item.querySelector(".truncate[title]")?.textContent;
        return name ? " ".repeat(Number(item.ariaLevel) - 1) + name : [];
      }),
    );
}

type Options = Partial<Pick<NewTask, "environment" | "project" | "group" | "branch" | "settings">>;

/** Starts a task that plays `steps`, and gives it a title. */
export async function startTitled(
  install: Install,
  title: string,
  steps: Step[],
  options: Options,
): Promise<DrivenTask> {
  const task = await DrivenTask.start(install, options.environment ?? "", steps, options);
  await task.call("PATCH", { body: { title } });
  return task;
}
