import fs from "node:fs";
import path from "node:path";
import { afterAll, describe, test } from "vitest";
import type { RunnerChange } from "../../protocol/runners.ts";
import { gate, run, type Step, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { startGitServer } from "../support/git-server.ts";
import { type Host, HostNetwork } from "../support/hosts.ts";
import { startRegistry } from "../support/image.ts";
import { type PlayedTurn, startInstall } from "../support/install.ts";
import { type RunnerNode, startRunner } from "../support/runner.ts";
import { DrivenTask } from "../support/task.ts";

const IN_TURN = { concurrent: false, timeout: 300_000 };
const AN_HOUR = { seconds: 3600 };

const FILES = {
  ".gitignore": "ignored/\n",
  "tracked.txt": "one\n",
  "doomed.txt": "doomed\n",
  "count.txt": "start\n",
  "src/main.txt": "main\n",
};

/** What a checkpoint holds. */
const CHANGE_REPOSITORY = `
  echo two >> tracked.txt && echo new > untracked.txt && rm doomed.txt && git mv src lib
  printf '\\0\\377' > binary && chmod +x binary && ln -s tracked.txt link`;
const SHOW_REPOSITORY = "ls --classify --ignore ignored | xargs; cat tracked.txt untracked.txt; od -An -tx1 binary";
const CHANGED_REPOSITORY = "binary* count.txt lib/ link@ tracked.txt untracked.txt\none\ntwo\nnew\n 00 ff";

/** What only a whole save holds: ignored files, the home directory, /tmp and the image's own files. */
const CHANGE_THE_REST = `
  mkdir ignored && echo ignored > ignored/file && echo home > ~/file && echo tmp > /tmp/file
  echo system > /etc/added && chown 42:43 /etc/added && rm /usr/bin/tac && mv /usr/share/perl5 /opt/perl5`;
const SHOW_THE_REST = `
  cat ignored/file ~/file /tmp/file /etc/added; stat --format %u:%g /etc/added
  ls -d /usr/bin/tac /usr/share/perl5 /opt/perl5/Git.pm 2>/dev/null`;
const CHANGED_REST = "ignored\nhome\ntmp\nsystem\n42:43\n/opt/perl5/Git.pm";

type Member = { host: Host; node: RunnerNode };

/** An edge and two container runners, each on a host of its own. */
async function startFleet() {
  const started = new AsyncDisposableStack();
  afterAll(() => started.disposeAsync());
  const network = started.use(new HostNetwork());
  const { address } = network;
  const registry = started.use(await startRegistry({ host: address }));
  const git = started.use(await startGitServer(address));
  const edge = network.addHost();
  const edgeFlags = ["--host", edge.address, "--no-runner", "--runner-silence", "5s"];
  const install = started.use(await startInstall({ args: edgeFlags, prefix: edge.prefix, modelHost: address }));

  async function join(): Promise<Member> {
    const host = network.addHost();
    const args = ["--default-image", registry.debian, "--drain-time", "0", "--allow-private", address];
    return { host, node: started.use(await startRunner(install, { args, prefix: host.prefix })) };
  }
  const [first, second] = await Promise.all([join(), join()]);
  const repository = git.serve(new Remote(FILES));
  const usual = await install.publish(repository);

  async function setDrain({ node }: Member, drain: RunnerChange["drain"]): Promise<void> {
    const { client, team } = install;
    await client.call("PATCH /teams/:team/runners/:runner", { team, runner: node.id, body: { drain } });
  }

  /** Starts a task on the first runner. */
  async function startTask(steps: Step[], environment = usual): Promise<DrivenTask> {
    await setDrain(first, false);
    await setDrain(second, AN_HOUR);
    const task = await DrivenTask.start(install, environment, steps);
    await task.until(({ awake }) => awake);
    await setDrain(second, false);
    return task;
  }

  const cutOff = ({ host }: Member): (() => void) => network.partition(edge, host);
  return { install, first, second, repository, setDrain, startTask, cutOff };
}

const has = ({ node }: Member, { id }: DrivenTask): boolean => fs.existsSync(path.join(node.data, "runner/tasks", id));

/** What a runner has yet to tell the edge about a task. */
function spoolOf({ node }: Member, { id }: DrivenTask): string {
  const files = fs.globSync(path.join(node.data, `runner/spools/task-${id}-*`));
  return files.map((file) => fs.readFileSync(file, "utf8")).join("");
}

/** The thread, as the model last saw it. */
const threadOf = ({ script }: PlayedTurn): string => JSON.stringify(script.requests.at(-1)?.body.input);

const noticesOf = ({ entries }: PlayedTurn): string[] =>
  entries.flatMap(({ body, text }) => (body.kind === "notice" ? text : []));

// A story needs a whole fleet. With two, one works while the other waits for its edge to lose patience.
const fleets = await Promise.all([startFleet(), startFleet()]);

describe.concurrent("a runner that leaves", () => {
  const [fleet] = fleets;

  test(
    "a drain lets one turn end and interrupts a longer one, and both tasks go on whole",
    IN_TURN,
    async ({ expect }) => {
      const { install, first, second } = fleet;
      const [short, long] = [gate(), gate()];
      const changes = [run(CHANGE_REPOSITORY), run(CHANGE_THE_REST)];
      const show = [run(SHOW_REPOSITORY), run(SHOW_THE_REST), say("Seen.")];
      const ending = await fleet.startTask([...changes, short, say("Ended in time.")]);
      const lasting = await fleet.startTask([...changes, long]);
      await Promise.all([short.reached, long.reached]);
      const queued = await ending.send(show, { mode: "queue" });

      await fleet.setDrain(first, AN_HOUR);
      expect(await first.node.listed()).toMatchObject({ status: "draining", held: 2 });
      short.release();
      expect((await ending.ended()).turn.status).toBe("completed");
      const next = await ending.ended(2, queued.script);
      expect(next.outputs).toEqual([CHANGED_REPOSITORY, CHANGED_REST]);
      expect(threadOf(next)).toContain("Ended in time.");
      expect(next.turn).toMatchObject({ status: "completed", changes: null });

      await fleet.setDrain(first, { seconds: 0 });
      expect((await lasting.ended()).turn).toMatchObject({
        status: "interrupted",
        problem: { code: "runner_drained" },
      });
      await expect.poll(() => first.node.listed()).toMatchObject({ status: "drained", held: 0 });
      const resumed = await install.followUp(lasting.id, show);
      expect(resumed.outputs).toEqual([CHANGED_REPOSITORY, CHANGED_REST]);
      expect(threadOf(resumed)).toContain(lasting.script.prompt);
      expect([next, resumed].flatMap(noticesOf)).toEqual([]);
      expect([has(second, ending), has(second, lasting)]).toEqual([true, true]);
    },
  );

  test(
    "a turn that runs out of time keeps its changes and its queue, on another runner",
    IN_TURN,
    async ({ expect }) => {
      const { install, first, second } = fleet;
      const environment = await install.publish(fleet.repository, { turnSeconds: 10 });
      const work = `${CHANGE_REPOSITORY}\n${CHANGE_THE_REST}\necho once >> count.txt; sleep 600`;
      const task = await fleet.startTask([run(work)], environment);
      const queued = await task.send([say("At last.")], { mode: "queue" });
      expect((await task.ended()).turn).toMatchObject({ status: "interrupted", problem: { code: "timed_out" } });

      await fleet.setDrain(first, AN_HOUR);
      await task.until(({ awake }) => !awake);
      const resumed = await install.followUp(task.id, [run(`${SHOW_REPOSITORY}\n${SHOW_THE_REST}\ncat count.txt`)]);
      expect(resumed.outputs).toEqual([`${CHANGED_REPOSITORY}\n${CHANGED_REST}\nstart\nonce`]);
      expect(has(second, task)).toBe(true);
      expect(resumed.task).toMatchObject({ queuePaused: true, queue: [{ id: queued.message }] });

      await task.call("PUT /queue", { body: { paused: false } });
      const last = await task.ended(3, queued.script);
      expect(last.turn.status).toBe("completed");
      expect(last.entries.map(({ text }) => text)).toContain("At last.");
    },
  );

  test("no finished turn is lost with a runner and its disk", IN_TURN, async ({ expect }) => {
    const { install, first, second } = fleet;
    const task = await fleet.startTask([run(CHANGE_REPOSITORY), say("The first answer.")]);
    await task.ended();
    await install.followUp(task.id, [run("echo second >> count.txt"), say("The second answer.")]);
    const diffs = (): Promise<string[]> => Promise.all([undefined, 1, 2].map((turn) => install.diff(task.id, turn)));
    const before = await diffs();
    const resting = await fleet.startTask([run(CHANGE_REPOSITORY), say("Resting.")]);
    await resting.ended();
    const unfinished = gate();
    const third = await task.send([run("echo third >> count.txt"), unfinished]);
    await unfinished.reached;

    await first.node.kill();
    await fs.promises.rm(first.node.data, { recursive: true, maxRetries: 10 });
    const lost = await task.ended(3, third.script);
    expect(lost.turn).toMatchObject({ status: "interrupted", problem: { code: "runner_lost" } });
    expect(await diffs()).toEqual(before);

    const next = await install.followUp(task.id, [run(SHOW_REPOSITORY), run("cat count.txt"), say("Seen.")]);
    expect(next.outputs).toEqual([CHANGED_REPOSITORY, "start\nsecond"]);
    expect(threadOf(next)).toMatch(new RegExp(`The first answer.*The second answer.*${third.script.prompt}`));
    expect(noticesOf(next)).toEqual([expect.stringContaining("goes on here from its last finished turn")]);
    expect(next.turn).toMatchObject({ status: "completed", changes: null });
    expect(await diffs()).toEqual(before);
    expect(has(second, task)).toBe(true);
    expect((await install.followUp(resting.id, [run(SHOW_REPOSITORY)])).outputs).toEqual([CHANGED_REPOSITORY]);

    await first.node.start();
    await fleet.setDrain(second, AN_HOUR);
    await task.until(({ awake }) => !awake);
    expect((await install.followUp(task.id, [run("cat count.txt")])).outputs).toEqual(["start\nsecond"]);
    expect(has(first, task)).toBe(true);
  });
});

describe.concurrent("a runner that is cut off from the edge", () => {
  const [, fleet] = fleets;

  test("a brief partition interrupts nothing and loses nothing", IN_TURN, async ({ expect }) => {
    const { install, first, second } = fleet;
    const cut = gate();
    const words = Array.from({ length: 50 }, (_, index) => `word${index}`).join(" ");
    const task = await fleet.startTask([cut, run("echo apart >> count.txt"), say(words, { deltas: 50, delayMs: 40 })]);
    await cut.reached;

    const heal = fleet.cutOff(first);
    cut.release();
    const queued = await task.send([run("cat count.txt")], { mode: "queue" });
    await expect.poll(() => spoolOf(first, task)).toContain("word49");
    expect(JSON.stringify(await task.call("GET /entries"))).not.toContain("apart");
    heal();

    const { turn, entries } = await task.ended();
    expect(turn.status).toBe("completed");
    expect(entries.filter(({ text }) => text.includes("word")).map(({ text }) => text)).toEqual([words]);
    expect(await install.diff(task.id, 1)).toContain("+apart");
    expect((await task.ended(2, queued.script)).outputs).toEqual(["start\napart"]);
    expect(has(second, task)).toBe(false);
  });

  test(
    "after a long one the task goes on elsewhere, and the runner that comes back writes nothing",
    IN_TURN,
    async ({ expect }) => {
      const { install, first, second } = fleet;
      const task = await fleet.startTask([run("echo first >> count.txt")]);
      await task.ended();
      const cut = gate();
      const stale = await task.send([cut, run("echo stale >> count.txt"), say("A stale answer.")]);
      await cut.reached;

      const heal = fleet.cutOff(first);
      cut.release();
      await expect.poll(() => spoolOf(first, task)).toContain("A stale answer.");
      const lost = await task.ended(2, stale.script);
      expect(lost.turn).toMatchObject({ status: "interrupted", problem: { code: "runner_lost" } });
      const next = await install.followUp(task.id, [run("echo fresh >> count.txt; cat count.txt")]);
      expect(next.outputs).toEqual(["start\nfirst\nfresh"]);
      expect([has(first, task), has(second, task)]).toEqual([true, true]);
      const stored = () => Promise.all([task.call("GET /entries"), install.diff(task.id)]);
      const before = await stored();

      heal();
      await expect.poll(() => spoolOf(first, task)).toBe("");
      await expect.poll(() => first.node.listed()).toMatchObject({ status: "ready" });
      expect(await stored()).toEqual(before);

      await fleet.setDrain(second, AN_HOUR);
      await expect.poll(() => has(first, task)).toBe(false);
      const back = await install.followUp(task.id, [run("cat count.txt")]);
      expect(back.outputs).toEqual(["start\nfirst\nfresh"]);
      expect(threadOf(back)).not.toContain("A stale answer.");
      expect(has(first, task)).toBe(true);
    },
  );
});
