import fs from "node:fs";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { inCheckout } from "../../cli/checkout.ts";
import { call, patch, run, say, think } from "../../runner/scripted/steps.ts";
import { Remote } from "./git.ts";
import type { Install } from "./install.ts";
import { DrivenTask } from "./task.ts";

export const BUDGETS = { list: 130, conversation: 200 };
export const LOCALES = { English: "en-US", Chinese: "zh-CN" };

/** Voice, memory, image generation and MCP Apps, whose code loads only for those who use them. */
const OPTIONAL = /^web\/(voice|memory|image-generation|mcp-apps)\/|\/@modelcontextprotocol\/ext-apps\//;

export type LoadedCode = {
  count(): number;
  kilobytes(): Promise<number>;
  /** The source files of the optional features that have code in those scripts. */
  optionalModules(): string[];
};

function modulesOf(urls: string[]): string[] {
  const built: Record<string, string[]> = JSON.parse(fs.readFileSync(inCheckout("dist", "web-modules.json"), "utf8"));
  return urls.flatMap((url) => built[new URL(url).pathname] ?? []);
}

/** The gzipped size of every script that the page asks for from now on. */
export function watchCode(page: Page): LoadedCode {
  const scripts = new Map<string, Promise<Buffer>>();
  page.on("request", (request) => {
    if (!new URL(request.url()).pathname.endsWith(".js")) return;
    const body = request.response().then((response) => response.body());
    scripts.set(request.url(), body);
  });
  return {
    count: () => scripts.size,
    kilobytes: async () =>
      (await Promise.all(scripts.values())).reduce((sum, body) => sum + gzipSync(body).length / 1000, 0),
    optionalModules: () => modulesOf([...scripts.keys()]).filter((source) => OPTIONAL.test(source)),
  };
}

/** A project's task whose turn has reasoned, run, edited and written code and a table, and now waits for an approval. */
export async function startBusyTask(install: Install): Promise<DrivenTask> {
  const { client, team } = install;
  const environment = await install.publish(new Remote({ "a.txt": "a\n" }));
  const project = await client.call("POST /teams/:team/projects", { team, body: { name: "Calendar" } });
  const steps = [
    think("February is short."),
    run("echo twenty-nine"),
    patch("*** Begin Patch\n*** Add File: days.txt\n+366 days\n*** End Patch"),
    say("```ts\nconst days = isLeap(year) ? 366 : 365;\n```\n\n| Year | Days |\n| --- | --- |\n| 2028 | 366 |"),
    call("exec_command", { cmd: "true", sandbox_permissions: "require_escalated", justification: "It must." }),
  ];
  const options = { project: project.id, settings: { permissions: "ask" } };
  const task = await DrivenTask.start(install, environment, steps, options);
  await task.request();
  return task;
}

/** Opens the list, and on a desk points at that task's project, after which its rows can be dragged. */
export async function useList(page: Page): Promise<void> {
  await page.goto("/");
  await page.getByRole("main").locator("textarea").waitFor();
  const menu = page.getByRole("navigation").getByRole("button", { name: /^(Menu|菜单)$/ });
  if (await page.evaluate(() => navigator.maxTouchPoints > 0)) await menu.tap();
  else {
    await page.getByTitle("Calendar", { exact: true }).hover();
    await page.locator("[data-can-drag]").waitFor();
  }
  await page.locator('nav a[href^="/tasks/"]').waitFor();
}

/** Goes on from the list to that task, until all of its turn is shown and a message is typed. */
export async function useBusyTask(page: Page): Promise<void> {
  await page.locator('nav a[href^="/tasks/"]').click();
  await page.getByRole("article").getByText("echo twenty-nine").waitFor();
  await page.getByRole("article").locator(".hljs-number").first().waitFor();
  await page.getByRole("region", { name: /^(Request|请求)$/ }).waitFor();
  await page.getByRole("main").locator("textarea").pressSequentially("Go on");
}
