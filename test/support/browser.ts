import { type Browser, type BrowserContext, chromium, type LaunchOptions } from "playwright-core";
import { findChromium } from "../../cli/setup/chromium.ts";
import { scratchDirectory } from "./scratch.ts";

const NO_CALLS_HOME = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-domain-reliability",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
  "--no-pings",
];

async function launchOptions(): Promise<LaunchOptions> {
  const executablePath = await findChromium();
  if (!executablePath) throw new Error("Chromium is not on PATH. `npm test` installs it.");
  return { executablePath, args: ["--disable-gpu", ...NO_CALLS_HOME] };
}

export async function launchBrowser(): Promise<Browser> {
  return chromium.launch(await launchOptions());
}

/** A browser with a profile on disk. The contexts of `launchBrowser` are private windows, which cannot install an app. */
export async function launchProfile(): Promise<BrowserContext> {
  return chromium.launchPersistentContext(scratchDirectory(), await launchOptions());
}
