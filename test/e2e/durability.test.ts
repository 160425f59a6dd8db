import type { Page } from "playwright-core";
import { beforeAll, expect, test, vi } from "vitest";
import { call, gate, run, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { descendantsOf, isAlive, type ProcessEntry } from "../support/processes.ts";
import { DrivenTask } from "../support/task.ts";
import { App, button, expectStatus, expectText, field, PHONE, region, turn } from "./app.ts";
import { noisePicture } from "./pictures.ts";

const app = new App();
let environment: string;

beforeAll(async () => {
  environment = await app.install.publish(new Remote({ "a.txt": "a\n" }));
});

const RUNNER = /dist\/runner\/main\.js/;
const appendLine = call("exec_command", {
  cmd: "echo line >> log.txt",
  sandbox_permissions: "require_escalated",
  justification: "It must write.",
});

const processes = (): ProcessEntry[] => descendantsOf(app.install.program.pid);

async function findProcess(pattern: RegExp): Promise<ProcessEntry> {
  return vi.waitUntil(() => processes().find(({ command }) => pattern.test(command)), { timeout: 30_000 });
}

const twoDevices = (task: string): Promise<[Page, Page]> =>
  Promise.all([app.open(`/tasks/${task}`), app.open(`/tasks/${task}`, PHONE)]);

/** Runs a command in a follow-up that is typed on `page`, and gives its output. */
async function followUp(page: Page, command: string): Promise<string[]> {
  const script = app.install.model.script([run(command), say("Followed up.")]);
  await field(page, "Follow-up").fill(script.prompt);
  await button(page, "Send").click();
  await page.getByText("Followed up.").waitFor();
  return script.outputs;
}

/** A turn that has changed a file and now hangs in a command, seen on two devices. */
async function hangingTask(): Promise<{ devices: [Page, Page]; command: ProcessEntry; appServer: number }> {
  const { id } = await app.install.startTask(environment, [run("echo kept > a.txt"), run("sleep 981")]);
  const [devices, command] = await Promise.all([twoDevices(id), findProcess(/^sleep 981$/)]);
  const appServer = processes().findLast(
    (entry) => /app-server/.test(entry.command) && descendantsOf(entry.pid).some(({ pid }) => pid === command.pid),
  );
  if (!appServer) throw new Error("The command has no app-server above it.");
  for (const page of devices) await expectStatus(page, "Working");
  return { devices, command, appServer: appServer.pid };
}

test("a turn whose app-server is killed is interrupted on every device, and one click continues it", async () => {
  const { devices, command, appServer } = await hangingTask();
  process.kill(appServer, "SIGKILL");
  for (const page of devices) {
    await expectStatus(page, "Interrupted");
    await expectText(turn(page, 1), /1 file changed.*Codex/);
  }
  expect(isAlive(command)).toBe(false);

  await button(devices[1], "Continue").tap();
  await expectText(turn(devices[0], 2), "Continue where you left off.");
  await expectStatus(devices[0], "Completed");
});

test("Stop on a frozen app-server shows at once on every device, ends the turn and keeps the files", async () => {
  const { devices, command, appServer } = await hangingTask();
  const [desk, phone] = devices;
  process.kill(appServer, "SIGSTOP");
  await Promise.all([button(phone, "Stop").tap(), ...devices.map((page) => button(page, "Stopping").waitFor())]);
  await expectText(turn(phone, 1), "The turn was stopped.");
  await desk.reload();
  await expectStatus(desk, "Interrupted");
  expect(await followUp(desk, "cat a.txt")).toEqual(["kept"]);
  expect(isAlive(command)).toBe(false);
});

test("Stop before a task has started ends it, and Continue sends the prompt that Codex never got", async () => {
  const runner = await findProcess(RUNNER);
  process.kill(runner.pid, "SIGSTOP");
  const { id, script } = await app.install.startTask(environment, [say("Got it now.")]);
  const page = await app.open(`/tasks/${id}`);
  try {
    await button(page, "Stop").click();
    await expectText(turn(page, 1), "The turn was stopped.");
  } finally {
    process.kill(runner.pid, "SIGCONT");
  }
  await button(page, "Continue").click();
  await expectText(turn(page, 2), new RegExp(`${script.prompt}.*Got it now`));
});

test("of two devices that approve at once one wins, both show who, and the line is written once", async () => {
  const steps = [appendLine, run("cat log.txt")];
  const task = await DrivenTask.start(app.install, environment, steps, { settings: { permissions: "read-only" } });
  await task.request();
  const devices = await twoDevices(task.id);
  // Neither answer leaves before both buttons have been pressed.
  const bothPressed = Promise.withResolvers<void>();
  for (const page of devices) {
    await page.route("**/answer", (route) => bothPressed.promise.then(() => route.continue()));
    await button(region(page, "Request"), "Approve").click();
  }
  bothPressed.resolve();

  const { outputs, task: head } = await task.ended();
  expect(outputs.at(-1)).toBe("line");
  for (const page of devices) await expectText(turn(page, 1), `${head.createdBy.name} chose “Approve”`);
  const told = (): Promise<number[]> =>
    Promise.all(devices.map((page) => page.getByText("has already answered").count()));
  await expect.poll(async () => (await told()).sort()).toEqual([0, 1]);
});

test("a request whose runner restarts shows as expired, and a late answer approves nothing else", async () => {
  const task = await DrivenTask.start(app.install, environment, [appendLine], {
    settings: { permissions: "read-only" },
  });
  const [desk, phone] = await twoDevices(task.id);
  const askedAfresh = Promise.withResolvers<void>();
  // The answer is held for as long as a runner takes to restart, which can outlast a request's deadline.
  await phone.evaluate(() => {
    AbortSignal.timeout = () => new AbortController().signal;
  });
  await phone.route("**/answer", (route) => askedAfresh.promise.then(() => route.continue()));
  await button(region(phone, "Request"), "Approve").tap();
  process.kill((await findProcess(RUNNER)).pid, "SIGKILL");
  await expectText(turn(desk, 1), "Expired without an answer");
  await expectStatus(desk, "Interrupted");

  await field(desk, "Follow-up").fill(app.install.model.script([appendLine]).prompt);
  await button(desk, "Send").click();
  await region(desk, "Request").waitFor();
  askedAfresh.resolve();
  await phone.getByText("This request has expired.").waitFor();
  await button(region(desk, "Request"), "Decline").click();
  expect((await task.ended(2)).turn.changes).toBeNull();
});

test("a thread of huge items opens on a phone without loading them, while another task streams", async () => {
  const { client, team } = app.install;
  const attachments: string[] = [];
  for (let number = 1; number <= 7; number++) {
    const { name, buffer } = noisePicture(`photo-${number}.png`, 1000);
    attachments.push((await client.call("POST /teams/:team/uploads", { team, query: { name }, bytes: buffer })).id);
  }
  const huge = await DrivenTask.start(app.install, environment, [say("Seven photos.")], { attachments });
  await huge.ended();
  await app.install.followUp(huge.id, [run("yes 0123456789 | head -c 20000000"), say("That was a lot.")]);
  const runner = await findProcess(RUNNER);
  process.kill(runner.pid, "SIGKILL");
  await huge.until(({ awake }) => !awake);

  const midway = gate();
  const other = await app.install.startTask(environment, [say("Before.", { pauseAt: midway }), say("After.")]);
  const [desk, phone] = await Promise.all([app.open(`/tasks/${other.id}`), app.open("/icon.svg", PHONE)]);
  await expectText(turn(desk, 1), "Before.");
  const large: string[] = [];
  phone.on("request", (request) => /\/(attachments|entries)\//.test(request.url()) && large.push(request.url()));
  await phone.goto(`/tasks/${huge.id}`);
  await button(turn(phone, 2), /^Worked for/).tap();
  await button(phone, /^Ran yes/).tap();
  await phone.getByText("Cut for length.").waitFor();
  await button(phone, /^photo-7\.png/).scrollIntoViewIfNeeded();
  expect(large).toEqual([]);

  await button(phone, /^photo-7\.png/).tap();
  midway.release();
  const preview = phone.getByRole("img", { name: "Preview of photo-7.png" });
  await expect.poll(() => preview.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBe(1000);
  expect(large).toHaveLength(1);
  await expectText(turn(desk, 1), "After.");
});
