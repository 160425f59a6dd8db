import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { findOnPath } from "../executables.ts";
import { installWithApt, runTool } from "./tools.ts";

/** The Chromium on PATH, else Playwright's own. Ubuntu has a stub by that name which only asks for a snap. */
export async function findChromium(): Promise<string | undefined> {
  const onPath = ["chromium", "chromium-browser", "google-chrome"]
    .map((name) => findOnPath(name))
    .find((file) => file && spawnSync(file, ["--version"]).status === 0);
  if (onPath) return onPath;
  const { chromium } = await import("playwright-core");
  return fs.existsSync(chromium.executablePath()) ? chromium.executablePath() : undefined;
}

export async function installChromium(): Promise<void> {
  if (await findChromium()) return;
  const hasApt = process.getuid?.() === 0 && findOnPath("apt-get") !== undefined;
  const installFromDebian = (): void => installWithApt(["chromium", "fonts-liberation"]);
  const installWithPlaywright = (): void =>
    runTool("playwright-core", ["install", ...(hasApt ? ["--with-deps"] : []), "--no-shell", "chromium"]);

  console.error("The browser tests need Chromium. Installing it.");
  for (const install of hasApt ? [installFromDebian, installWithPlaywright] : [installWithPlaywright]) {
    try {
      install();
    } catch (error) {
      console.error(messageOf(error));
    }
    if (await findChromium()) return;
  }
  throw new SlipwayError(
    "not_found",
    "Chromium is not on PATH and could not be installed, so the browser tests cannot run.",
    "Install it with your package manager, such as `sudo apt-get install chromium`, and run this again.",
  );
}
