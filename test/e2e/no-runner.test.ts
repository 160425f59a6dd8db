import { expect, test } from "vitest";
import { App, button, expectText, field, PHONE } from "./app.ts";
import { inspect } from "./inspection.ts";

const app = new App({ args: ["--no-runner"] });

test("without a runner each page says what it lacks, and a configuration that cannot be checked stays a draft", async () => {
  const page = await app.open("/settings", PHONE);
  for (const name of ["skills", "mcp", "plugins", "apps", "tools", "hooks", "diagnostics", "configuration"]) {
    await page.goto(`/settings/${name}`);
    await expectText(page.getByRole("main"), /No runner is (ready|connected)/);
    await inspect(page, `no-runner-${name}`);
  }
  await field(page, "Sandbox").selectOption("Read-only");
  await button(page, "Save").click();
  await expect.poll(() => page.getByRole("alert").filter({ hasText: "No runner" }).count()).toBe(2);
  await page.reload();
  await expectText(field(page, "Sandbox").locator(":checked"), "Read-only");
  const { version } = await app.install.client.call("GET /teams/:team/configuration", { team: app.install.team });
  expect(version).toBe(0);
});
