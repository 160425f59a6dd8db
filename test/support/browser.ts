import { type Browser, chromium } from "playwright-core";
import { findChromium } from "../../cli/setup/chromium.ts";

const NO_CALLS_HOME = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-domain-reliability",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
  "--no-pings",
];

export async function launchBrowser(): Promise<Browser> {
  const executablePath = await findChromium();
  if (!executablePath) throw new Error("Chromium is not on PATH. `npm test` installs it.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", ...NO_CALLS_HOME] });
}
