import fs from "node:fs";
import type { Locator, WebSocketRoute } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { limits } from "../../protocol/limits.ts";
import { run, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { scratchDirectory } from "../support/scratch.ts";
import { App, button, choose, expectStatus, expectText, field, PHONE, region, turn } from "./app.ts";
import { noisePicture } from "./pictures.ts";

const app = new App({ args: ["--sleep-after", "1"] });
let environment: string;

beforeAll(async () => {
  environment = await app.install.publish(new Remote({ "a.txt": "a\n" }));
});

/** Pastes or drops text files that hold their own names. */
function hand(target: Locator, type: "paste" | "drop", names: string[]): Promise<void> {
  return target.evaluate(
    (element, given) => {
      const data = new DataTransfer();
      for (const name of given.names) data.items.add(new File([`${name}\n`], name));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(given.type === "paste" ? new ClipboardEvent("paste", init) : new DragEvent("drop", init));
    },
    { type, names },
  );
}

test("picked, pasted and dropped files outlast a reload, reach the sandbox, and come back", async () => {
  const page = await app.open("/new");
  const script = app.install.model.script([run("cat /slipway/given/attachments/*/*.txt | sort | xargs")]);
  await field(page, "Prompt").fill(script.prompt);
  const [picker] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Attach files").click()]);
  await picker.setFiles(noisePicture("shot.png", 40));
  await hand(field(page, "Prompt"), "paste", ["pasted.txt", "unwanted.txt"]);
  await hand(page.getByRole("main"), "drop", ["dropped.txt"]);
  await button(page, "Remove dropped.txt").waitFor();
  await expect.poll(() => page.getByText("Uploading").count()).toBe(0);

  await page.reload();
  await button(page, "Remove unwanted.txt").click();
  await button(page, "Send").click();
  await expectStatus(page, "Completed");
  expect(script.outputs).toEqual(["dropped.txt pasted.txt"]);
  const preview = page.getByRole("img", { name: "Preview of shot.png" });
  await expect.poll(() => preview.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBe(40);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "pasted.txt" }).click(),
  ]);
  expect(fs.readFileSync(await download.path(), "utf8")).toBe("pasted.txt\n");
});

test("a file that is too large, or one too many, is refused by name and never uploaded", async () => {
  const page = await app.open("/new");
  const uploaded: (string | null)[] = [];
  page.on("request", (request) => uploaded.push(new URL(request.url()).searchParams.get("name")));
  const big = `${scratchDirectory()}/big.bin`;
  fs.writeFileSync(big, Buffer.alloc(limits.attachmentBytes + 1));
  await page.locator("input[type=file]").setInputFiles(big);
  await expectText(page.getByRole("alert"), "big.bin is larger than 25 MB.");

  const names = Array.from({ length: limits.attachments + 1 }, (_, index) => `${index + 1}.txt`);
  await hand(field(page, "Prompt"), "paste", names);
  await expectText(page.getByRole("alert"), "11.txt does not fit");
  await expect.poll(() => page.getByText("Uploading").count()).toBe(0);
  expect(uploaded.filter(Boolean)).toEqual(names.slice(0, -1));
});

test("a fork from an earlier turn has that turn's files, and names its parent", async () => {
  const parent = await app.install.runTask(environment, [run("touch one.txt"), say("First.")]);
  await app.install.followUp(parent.id, [run("touch two.txt"), say("Second.")]);
  const page = await app.open(`/tasks/${parent.id}?panel=summary`);
  await expectText(region(page, "Task"), "Asleep");
  await button(turn(page, 1), "Fork from here").click();
  await page.getByRole("heading", { name: "Fork of" }).waitFor();

  const script = app.install.model.script([run("echo *"), say("Listed.")]);
  await field(page, "Follow-up").fill(script.prompt);
  await button(page, "Send").click();
  await expectText(turn(page, 2), "Listed.");
  expect(script.outputs).toEqual(["a.txt one.txt"]);
  await page.getByRole("link", { name: "Forked from turn 1" }).click();
  await expectText(turn(page, 2), "Second.");
  await choose(page, "Task actions", "Fork");
  await page.getByRole("link", { name: "Forked from turn 2" }).waitFor();
});

test("renaming, archiving, restoring and deleting on one device show on the other", async () => {
  const { id } = await app.install.runTask(environment, [say("Hello.")]);
  const [desk, phone] = await Promise.all([app.open(`/tasks/${id}`), app.open(`/tasks/${id}`, PHONE)]);
  const row = desk.getByRole("navigation", { name: "Tasks" }).getByRole("link", { name: "Better name" });
  await choose(phone, "Task actions", "Rename");
  await field(phone, "Title").fill("Better name");
  await button(phone, "Save").tap();
  await row.waitFor();

  await choose(phone, "Task actions", "Archive");
  await desk.getByText("This task is archived.").waitFor();
  await row.waitFor({ state: "detached" });
  await desk.goto("/history?archived=true");
  await button(desk, "Restore Better name").click();
  await desk.getByText("No task matches").waitFor();
  await field(phone, "Follow-up").waitFor();

  await row.click();
  await choose(desk, "Task actions", "Delete");
  await desk.getByRole("dialog").waitFor();
  await desk.keyboard.press("Enter");
  await desk.getByRole("dialog").waitFor({ state: "detached" });
  await choose(desk, "Task actions", "Delete");
  await button(desk, "Delete for good").click();
  await field(desk, "Prompt").waitFor();
  await row.waitFor({ state: "detached" });
  await phone.getByText("This task has been deleted").waitFor();
});

test("a device that was offline while its task was deleted learns of it when it is back", async () => {
  const { id } = await app.install.runTask(environment, [say("Hello.")]);
  const page = await app.open("/icon.svg", PHONE);
  const sockets: WebSocketRoute[] = [];
  let isAway = false;
  await page.routeWebSocket(/socket/, (socket) =>
    isAway ? socket.close() : sockets.push(socket, socket.connectToServer()),
  );
  await page.goto(`/tasks/${id}`);
  await expectText(turn(page, 1), "Hello.");
  isAway = true;
  await page.context().setOffline(true);
  await Promise.all(sockets.map((socket) => socket.close()));
  await page.getByText("Offline, and reconnecting.").waitFor();

  await app.install.client.call("DELETE /teams/:team/tasks/:task", { team: app.install.team, task: id });
  isAway = false;
  await page.context().setOffline(false);
  await page.getByText("This task has been deleted").waitFor();
});
