import assert from "node:assert/strict";
import { call, gate, say } from "../../../runner/scripted/steps.ts";
import { launchBrowser, PHONE, signIn } from "../../support/browser.ts";
import { Remote } from "../../support/git.ts";
import type { Install } from "../../support/install.ts";
import { MobileLink } from "../../support/mobile-link.ts";
import { setVisible } from "../../support/pocket.ts";
import { DrivenTask } from "../../support/task.ts";
import { standbyReady } from "../fixtures/standby.ts";
import { interleave, medians, series, timed } from "../sampling.ts";
import type { Figure } from "../table.ts";

const PROMISED_MS = 2000;
const NUMBERED = Array.from({ length: 50 }, (_, index) => `Message ${index + 1}`);
const ASK = call("exec_command", {
  cmd: "touch b.txt",
  sandbox_permissions: "require_escalated",
  justification: "Yes?",
});

/** From the moment that a phone's page comes forward, with sockets that died unnoticed, until it shows what it missed. */
export async function* catchUp(install: Install): AsyncIterable<Figure> {
  const environment = await install.publish(new Remote({ "a.txt": "a\n" }));
  using link = await MobileLink.open(install.url);
  await using browser = await launchBrowser();
  const page = await browser.newPage({ ...PHONE, baseURL: install.url, proxy: { server: link.server } });
  await signIn(page, install);

  async function timeReturn(comeBack: () => Promise<unknown>): Promise<number> {
    const pocketed = gate();
    const steps = [say("Starting."), pocketed, ...NUMBERED.map((text) => say(text)), ASK];
    const task = await DrivenTask.start(install, environment, steps, { settings: { permissions: "read-only" } });
    await page.goto(`/tasks/${task.id}`, { waitUntil: "networkidle" });
    await page.getByText("Starting.").waitFor();
    await setVisible(page, false);
    link.lose();
    pocketed.release();
    await task.request();
    await standbyReady(install, environment);
    assert.equal(await page.getByText(/^Message \d+$/).count(), 0, "The link let messages through.");
    assert.equal(await page.getByText("Offline").count(), 0, "The page has noticed the loss already.");
    link.restore();

    async function shown(): Promise<string[]> {
      await comeBack();
      // A locator's own wait looks again only every 100 to 500 ms.
      await page.waitForFunction(
        () => document.body.textContent.includes("Message 50") && document.querySelector('[aria-label="Request"]'),
      );
      return page.getByText(/^Message \d+$/).allTextContents();
    }
    const elapsed = await timed(shown, (texts) => assert.deepEqual(texts, NUMBERED.slice(-texts.length)));
    await task.call("POST /stop");
    return elapsed;
  }

  const forward = series("Coming forward", () => timeReturn(() => setVisible(page, true)));
  const reload = series("Reloading the page", () => timeReturn(() => page.reload({ waitUntil: "commit" })));
  await interleave({ rounds: 5, warmUps: 1 }, forward, reload);
  const measure = "Back in front with dead sockets, to 50 missed messages and a request";
  const figure = { measure, unit: "ms", ...medians(forward, reload) } as const;
  yield { ...figure, baseline: { name: "The promise", value: PROMISED_MS }, target: { atMost: 1 } };
  yield figure;
}
