// Prepares the home of a Codex that consolidates one thread into a memory, and packs it once that is done.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";

const HOME = "/slipway/codex-home";
const TASK_HOME = "/slipway/task-home";
const KEPT_HOME = "/slipway/given/home.tar.gz";
const MEMORY = "memories_v2";
const DATABASE = "memories_v2_1.sqlite";
const CONSOLIDATION = "memory_consolidate_global";

/** Codex takes only threads that have been idle for an hour, and none that is very old. */
const RESTED = new Date(Date.now() - 61 * 60_000);
const LONG_AGO = new Date("2020-01-01");

const [step, thread = ""] = process.argv.slice(2);

const rolloutsIn = (home: string): string[] => fs.globSync("sessions/**/rollout-*.jsonl", { cwd: home });
const isOfThread = (rollout: string): boolean => rollout.endsWith(`${thread}.jsonl`);
const filesIn = (directory: string): string[] => fs.globSync("*.md", { cwd: directory });

/** Gives the record that opens a rollout, less the mark that keeps a task's own Codex from remembering it, and the rest. */
function readRollout(file: string): [head: string, rest: Buffer] {
  const bytes = fs.readFileSync(file);
  const end = bytes.indexOf("\n");
  const { payload, ...head } = JSON.parse(bytes.subarray(0, end).toString());
  const changed = JSON.stringify({ ...head, payload: { ...payload, memory_mode: undefined } });
  // A fork's rollout points into its parent's by bytes.
  return [changed.padEnd(changed.length + end - Buffer.byteLength(changed)), bytes.subarray(end)];
}

function prepare(): void {
  if (fs.existsSync(KEPT_HOME)) execFileSync("tar", ["--extract", "--gzip", "--no-same-owner", "--file", KEPT_HOME]);
  // Otherwise it would become a link to a task's read-only one.
  fs.mkdirSync(MEMORY, { recursive: true });
  if (!rolloutsIn(TASK_HOME).some(isOfThread)) throw new Error("Codex has no record of the task's turns.");
  for (const rollout of rolloutsIn(TASK_HOME)) {
    const [head, rest] = readRollout(path.join(TASK_HOME, rollout));
    fs.mkdirSync(path.dirname(rollout), { recursive: true });
    fs.writeFileSync(rollout, Buffer.concat([Buffer.from(head), rest]));
  }
  for (const rollout of rolloutsIn(HOME)) {
    const time = isOfThread(rollout) ? RESTED : LONG_AGO;
    fs.utimesSync(rollout, time, time);
  }
  for (const request of filesIn(`${TASK_HOME}/memory-requests`))
    fs.cpSync(`${TASK_HOME}/memory-requests/${request}`, `${MEMORY}/extensions/ad_hoc/notes/${request}`);
  if (!fs.existsSync(DATABASE)) return;
  using database = new DatabaseSync(DATABASE);
  // Codex would let hours pass after its last consolidation.
  database.prepare("delete from jobs where kind = ? or job_key = ?").run(CONSOLIDATION, thread);
}

/** Codex announces nothing of this work, but notes it in its database. */
async function consolidated(database: DatabaseSync): Promise<void> {
  const jobs = database.prepare("select kind, status, last_error as error from jobs where kind = ? or job_key = ?");
  while (true) {
    const rows = jobs.all(CONSOLIDATION, thread);
    const failed = rows.find(({ status }) => status === "error");
    if (failed) throw new Error(`Codex gave up: ${failed.error}`);
    if (rows.some(({ kind, status }) => kind === CONSOLIDATION && status === "done")) return;
    await sleep(100);
  }
}

/** Codex forgets a thread whose rollout is gone, but needs no more of it than its first record. */
function pack(database: DatabaseSync): Buffer {
  const kept = fs.mkdtempSync("/tmp/kept-");
  const threads = database.prepare("select thread_id as id from stage1_outputs").all();
  for (const rollout of rolloutsIn(HOME).filter((name) => threads.some(({ id }) => name.endsWith(`${id}.jsonl`)))) {
    const { payload, ...head } = JSON.parse(readRollout(rollout)[0]);
    fs.mkdirSync(path.dirname(`${kept}/${rollout}`), { recursive: true });
    const stub = { ...head, payload: { ...payload, base_instructions: undefined, dynamic_tools: undefined } };
    fs.writeFileSync(`${kept}/${rollout}`, `${JSON.stringify(stub)}\n`);
  }
  database.prepare("vacuum into ?").run(`${kept}/${DATABASE}`);
  const contents = ["--exclude", ".git/hooks", "--directory", kept, ".", "--directory", HOME, MEMORY];
  return execFileSync("tar", ["--create", "--gzip", ...contents], { maxBuffer: Number.POSITIVE_INFINITY });
}

async function finish(): Promise<void> {
  while (!fs.existsSync(DATABASE)) await sleep(100);
  using database = new DatabaseSync(DATABASE, { timeout: 10_000 });
  while (!database.prepare("select 1 from sqlite_master where name = 'consolidation_progress'").get()) await sleep(100);
  await consolidated(database);
  const read = (name: string): string => fs.readFileSync(`${MEMORY}/${name}`, "utf8");
  const notes = filesIn(`${MEMORY}/rollout_summaries`).map((name) => ({
    name,
    text: read(`rollout_summaries/${name}`),
  }));
  console.log(JSON.stringify({ summary: read("memory_summary.md"), notes, home: pack(database).toString("base64") }));
}

try {
  process.chdir(HOME);
  await (step === "prepare" ? prepare() : finish());
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
