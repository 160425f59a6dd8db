import { expect, test } from "vitest";
import { App, button, expectText, field } from "./app.ts";

const app = new App();

test("a link signs in one device once, and signing out ends that session in every tab", async () => {
  const desk = await app.open("/settings/account");
  await button(desk, "Sign in on your phone").click();
  const link = await field(desk, "Sign-in link").inputValue();

  const laptop = await app.newDevice();
  await laptop.goto(link);
  await laptop.waitForURL("/guide");
  // The used link, opened again where it worked, just goes on.
  await laptop.goto(link);
  await laptop.waitForURL("/guide");

  const stranger = await app.newDevice();
  await stranger.goto(link);
  await expectText(stranger.getByRole("alert"), "has been used or has expired");
  expect(stranger.url()).toBe(`${app.install.url}/sign-in`);
  // A fresh link differs from this address only in its fragment.
  await stranger.goto(await app.install.newSignInUrl());
  await stranger.waitForURL("/guide");

  const secondTab = await desk.context().newPage();
  await secondTab.goto("/settings/account");
  await button(secondTab, "Sign out").click();
  await secondTab.getByText("npx slipway link").waitFor();
  await desk.getByRole("heading", { name: "Sign in to Slipway" }).waitFor();
});

test("the theme follows the system until one is chosen", async () => {
  const page = await app.open("/settings", { colorScheme: "dark" });
  const background = (): Promise<string> => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await field(page, "Light").waitFor();
  const dark = await background();

  await field(page, "Light").check();
  await page.reload();
  await field(page, "Light").waitFor();
  expect(await background()).not.toBe(dark);

  await field(page, "System").check();
  expect(await background()).toBe(dark);
});

test("the page says when Slipway is away, and recovers by itself", async () => {
  const page = await app.open("/environments");
  await page.getByText("No environments yet").waitFor();
  await app.install.stop();
  await page.getByText("Offline, and reconnecting").waitFor();

  await app.install.start();
  await app.install.createEnvironment("https://example.test/app.git", { name: "made-meanwhile" });
  await page.getByText("made-meanwhile").waitFor();
  expect(await page.getByText("Offline").count()).toBe(0);
});
