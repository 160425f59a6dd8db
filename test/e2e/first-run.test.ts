import net from "node:net";
import path from "node:path";
import { expect, test } from "vitest";
import { sample } from "../../protocol/sample.ts";
import { Remote } from "../support/git.ts";
import { MODEL_KEY } from "../support/install.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { writeFiles } from "../support/scratch.ts";
import { App, button, expectStatus, expectText, field, turn } from "./app.ts";

const app = new App({ modelKey: false });

test("the sample runs with no key, and is labelled as scripted wherever it appears", async () => {
  const page = await app.open("/");
  await button(page, "Try the sample").click();
  await page.getByText(sample.prompt).waitFor();
  await button(page, "Run this task").click();

  await expectStatus(page, "Completed");
  await expectText(turn(page, 1), /All 3 tests pass.*1 file changed.*split\.js.*node --test.*Passed/s);
  expect(await button(page, /^Worked for/).getAttribute("aria-expanded")).toBe("false");
  await expectText(page.getByRole("navigation", { name: "Tasks" }), "Scripted model");
  // Once above the conversation, and once in its composer.
  expect(await page.getByRole("main").getByText("Scripted model").count()).toBe(2);

  for (const address of ["/new", "/environments", `/environments/${sample.environment}`]) {
    await page.goto(address);
    await expectText(page.getByRole("main"), "Scripted model");
  }
});

test("a task without a model connection fails with the cause, keeps its prompt and leads to the cure", async () => {
  await app.install.publish(new Remote({ "a.txt": "a\n" }));
  const page = await app.open("/new");
  await field(page, "Prompt").fill("Tidy up");
  await button(page, "Send").click();
  await expectText(turn(page, 1), /Tidy up.*no model connection.*Continue/);
  await page.getByRole("link", { name: "Model connection" }).click();
  await field(page, "API key").waitFor();
});

test("a provider that is down is named, and nothing is saved", async () => {
  const { client, team } = app.install;
  const page = await app.open("/settings/models");
  const provider = net.createServer();
  const address = `127.0.0.1:${await listenOnLoopback(provider)}`;
  provider.close();
  await field(page, "API key").fill(MODEL_KEY);
  await field(page, "Base URL").fill("not a URL");
  await button(page, "Test and save").click();
  await expectText(page.getByRole("alert"), "The base URL must be an http or https URL");

  await field(page, "Base URL").fill(`http://${address}/v1`);
  await button(page, "Test and save").click();
  await expectText(page.getByRole("alert"), address);
  expect(await client.call("GET /teams/:team/connections", { team })).toEqual({ connections: [] });
});

test("the connection in ~/.codex is taken only once the operator agrees", async () => {
  const { client, team, home, model } = app.install;
  writeFiles(path.join(home, ".codex"), {
    "config.toml": `model = "gpt-5.5"\nopenai_base_url = "${model.url}"\n`,
    "auth.json": JSON.stringify({ OPENAI_API_KEY: MODEL_KEY }),
  });
  const page = await app.open("/guide");
  await expectText(page.getByRole("main"), `gpt-5.5 at ${model.url}. Using it copies its key`);
  expect(await client.call("GET /teams/:team/connections", { team })).toEqual({ connections: [] });

  await button(page, "Use this connection").click();
  await button(page, /^Done Connect a model/).waitFor();
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Models" }).click();
  await button(page, "Test").click();
  await page.getByText("The connection works.").waitFor();
  expect(await page.content()).not.toContain(MODEL_KEY);
});
