import { expect, test, vi } from "vitest";
import { call, gate, run, say } from "../../runner/scripted/steps.ts";
import { standbyReady } from "../bench/fixtures/standby.ts";
import { Remote } from "../support/git.ts";
import { MODEL_KEY } from "../support/install.ts";
import { operatorOf } from "../support/people.ts";
import { draw, IMAGE_USAGE, IMAGES_KEY, PICTURE, refusal } from "../support/provider.ts";
import { startProviderInstall } from "../support/provider-install.ts";
import { DrivenTask } from "../support/task.ts";

const { install, provider } = await startProviderInstall();

const operator = await operatorOf(install);
const colleague = await operator.invite("Member");
const environment = await install.publish(new Remote({ "a.txt": "a\n" }));

const change = (body: object, person = operator) => person.call("PATCH /teams/:team/image-generation", { body });
const check = async (body = {}) => (await operator.call("POST /teams/:team/image-generation/test", { body })).problem;
const names = ({ skills }) => skills.map(({ name }) => name);
const imagesIn = ({ entries }) =>
  entries.flatMap(({ body, text }) =>
    body.item?.type === "generatedImage" ? { ...body.item, state: body.state, text } : [],
  );

const task = await DrivenTask.run(install, environment, [say("Ready.")]);

test("it is off at first, and turning it on offers the skill to old and new tasks without making an image", async () => {
  expect(names(await task.call("GET /skills"))).not.toContain("image-generation");
  expect((await task.play(draw("A cat"))).outputs[0]).toContain("Image generation is off.");
  await expect(change({ enabled: true }, colleague)).rejects.toMatchObject({ code: "forbidden" });

  expect(await change({ enabled: true, quality: "low", size: "1024x1024" })).toMatchObject({ version: 1, lack: null });
  await expect(change({ enabled: false, version: 0 })).rejects.toMatchObject({ code: "edit_conflict" });
  for (const listed of [await task.call("GET /skills"), await install.about(environment, "GET /skills")]) {
    expect(names(listed)).toContain("image-generation");
    expect(names(listed)).not.toContain("imagegen");
  }
  expect(await check()).toBeNull();
  expect(provider.imageRequests).toEqual([]);
});

test("the skills can be listed while the standby is being replaced for a change", async () => {
  const environment = await install.publish(new Remote({ "a.txt": "a\n" }));
  const standbySince = async () => (await install.environment(environment)).standby?.since;
  for (const enabled of [false, true]) {
    await standbyReady(install, environment);
    const since = await standbySince();
    await change({ enabled });
    const listing = async () => {
      while ((await standbySince()) === since) await install.about(environment, "GET /skills");
    };
    await expect(Promise.all([listing(), listing(), listing(), listing()])).resolves.toHaveLength(4);
  }
});

test("the skill's command makes an image through the gateway, which is metered and outlives a fork's parent", async () => {
  const { name, path } = (await install.about(environment, "GET /skills")).skills.find(
    ({ name }) => name === "image-generation",
  );
  const prompt = `A "灯塔" at dusk, $(id) 100%\nNo text.`;
  const steps = [
    draw(prompt, "--size 1536x1024"),
    run(`wc -c </tmp/picture.png; grep -rs sk-scripted /proc/*/environ /etc/codex /tmp`),
  ];
  const drawing = await DrivenTask.start(install, environment, steps, { references: [{ kind: "skill", name, path }] });
  const played = await drawing.ended();

  expect(JSON.stringify(played.script.requests[0].body)).toContain("/slipway/scripts/generate-image.sh");
  expect(played.outputs).toEqual([
    expect.stringContaining("Saved /tmp/picture.png (image/png)"),
    String(PICTURE.length),
  ]);
  const body = { model: "gpt-image-1", prompt, quality: "low", size: "1536x1024" };
  expect(provider.imageRequests).toEqual([{ key: MODEL_KEY, body }]);
  const [image] = imagesIn(played);
  expect(image).toMatchObject({ status: "completed", model: "gpt-image-1", text: prompt });
  await vi.waitFor(async () => {
    const { total } = await operator.call("GET /teams/:team/usage", {
      query: { model: "gpt-image-1", task: drawing.id },
    });
    expect(total).toMatchObject({ requests: 1, outputTokens: IMAGE_USAGE.output_tokens });
  });

  const fork = await drawing.call("POST /forks", { body: {} });
  await drawing.call("DELETE");
  const address = { task: fork.id, image: image.blob };
  const served = await operator.call("GET /teams/:team/tasks/:task/images/:image", address);
  expect([served.headers.get("content-type"), Buffer.from(await served.bytes())]).toEqual(["image/png", PICTURE]);
  await expect(colleague.call("GET /teams/:team/tasks/:task/images/:image", address)).rejects.toMatchObject({
    code: "not_found",
  });
});

test("a refused, empty or foreign reply shows its reason to the person and to Codex", async () => {
  provider.imageAnswers.push(
    refusal(400, `Rejected by the safety system for ${MODEL_KEY}.`),
    { body: { data: [], error: { message: "The prompt was filtered." } } },
    { body: { data: [] } },
    { body: { data: [{ b64_json: btoa("<svg onload=alert(1)>") }] } },
  );
  const played = await task.play(
    ...["a", "b", "c", "d"].map((prompt) => draw(prompt)),
    draw(" "),
    draw("e", "--size huge"),
  );
  const reasons = [
    "safety system for [key hidden]",
    "The prompt was filtered.",
    "sent no image, and gave no reason",
    "no PNG",
  ];
  expect(imagesIn(played)).toMatchObject(
    reasons.map((reason) => ({ status: "failed", reason: expect.stringContaining(reason) })),
  );
  expect(played.outputs).toEqual(
    [...reasons, "is empty", "like 1024x1024"].map((reason) => expect.stringContaining(reason)),
  );
  expect(played.turn.status).toBe("completed");
});

test("under Codex's own sandbox, the command works once a person has approved it", async () => {
  const cmd = "echo 'A fox' | bash /slipway/scripts/generate-image.sh fox.png";
  const steps = [
    run(cmd),
    call("exec_command", { cmd, sandbox_permissions: "require_escalated", justification: "An image." }),
  ];
  const asking = await DrivenTask.start(install, environment, steps, { settings: { permissions: "ask" } });
  await asking.answer(await asking.request(), "accept");
  const played = await asking.ended();
  expect(played.outputs[0]).toContain("ask to run this outside");
  expect([imagesIn(played).length, played.turn.changes.files]).toEqual([1, 1]);
});

test("a turn waits for an image that Codex did not", async () => {
  const [late, before, held] = [Promise.withResolvers(), provider.imageRequests.length, gate()];
  provider.imageAnswers.push(late.promise);
  const background = "echo Late | bash /slipway/scripts/generate-image.sh /tmp/late.png";
  const { turn } = await task.send([run(background, { yieldMs: 250 }), held, say("It is on its way.")]);
  await vi.waitFor(() => expect(provider.imageRequests).toHaveLength(before + 1), 20_000);
  held.release();
  await install.followTask(task.id).until(({ entries }) => entries.some(({ text }) => text === "It is on its way."));
  await task.ordersArrived();
  late.resolve({ body: { data: [{ b64_json: PICTURE.toString("base64") }] } });
  expect(imagesIn(await task.ended(turn))).toMatchObject([{ status: "completed" }]);
});

test("a Stop leaves no image in the making", async () => {
  const before = provider.imageRequests.length;
  provider.imageAnswers.push(new Promise(() => {}));
  const { turn } = await task.send([draw("Slow")]);
  await vi.waitFor(() => expect(provider.imageRequests).toHaveLength(before + 1), 20_000);
  await task.call("POST /stop");
  expect(imagesIn(await task.ended(turn))).toMatchObject([{ state: "abandoned" }]);
});

test("a separate API has a key of its own, which the check tries and which follows to no other address", async () => {
  const separate = { source: "separate", baseUrl: provider.url };
  await expect(change(separate)).rejects.toThrow("has no key");
  expect(await check({ ...separate, apiKey: "sk-wrong" })).toMatchObject({ code: "model_key_rejected" });
  expect(await check({ ...separate, apiKey: IMAGES_KEY, baseUrl: `${provider.url}/x` })).toMatchObject({
    hint: expect.stringContaining("Images API"),
  });
  expect(await check({ model: "painter" })).toMatchObject({ hint: "It lists gpt-image-1." });
  expect(await check({ source: "chat" })).toMatchObject({ code: "model_missing" });

  const saved = await change({ ...separate, apiKey: IMAGES_KEY });
  expect(JSON.stringify(saved)).not.toContain(IMAGES_KEY);
  await expect(check({ baseUrl: `${provider.url}/elsewhere` })).rejects.toThrow("does not go to a new base URL");
  await task.play(draw("A dog"));
  expect(provider.imageRequests.at(-1).key).toBe(IMAGES_KEY);
});

test("a budget that the image's model has no price for keeps the request from leaving", async () => {
  const before = provider.imageRequests.length;
  const { models } = await task.call("GET /models");
  const prices = [{ model: models.find(({ isDefault }) => isDefault).id, input: 1, output: 1 }];
  await operator.call("PUT /teams/:team/prices", { body: { prices } });
  await operator.call("PUT /teams/:team/limits", { body: { team: { dollars: 100 } } });
  const played = await task.play(draw("A dear one"));
  expect(imagesIn(played)).toMatchObject([
    { status: "failed", reason: expect.stringContaining("gpt-image-1 has no price") },
  ]);
  expect(provider.imageRequests).toHaveLength(before);
});
