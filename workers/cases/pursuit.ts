import { problemOf, SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Bindings } from "../bindings.ts";
import type { EnvironmentRow } from "../environments/tables.ts";
import { taskObject } from "../objects/names.ts";
import { entriesOf } from "../work/entries.ts";
import { createTask, instruct } from "./case-tasks.ts";
import type { History } from "./history.ts";
import { judge } from "./judgement.ts";
import type { ResultRow, RunRow } from "./object-tables.ts";
import { findCase } from "./store.ts";

// One case of a run, from making its task to its verdict. Each step can be taken twice.

const WARNINGS = 3;
const WARNING_CHARACTERS = 300;

export type Pursuit = { env: Bindings; environment: EnvironmentRow; history: History; run: RunRow };

/** What keeps a case from running as it was meant to is said as its task starts. */
async function firstWarnings(env: Bindings, team: string, task: string): Promise<string[]> {
  const warnings: string[] = [];
  let read = 0;
  for await (const { body, text } of entriesOf(taskObject(env, team, task), 1)) {
    if (body.kind === "notice" && body.level === "warning")
      warnings.push(text.slice(0, WARNING_CHARACTERS).toWellFormed());
    if (++read === limits.pageEntries || warnings.length === WARNINGS) break;
  }
  return warnings;
}

async function start({ env, environment, history, run }: Pursuit, result: ResultRow, id: string): Promise<void> {
  const saved = await findCase(env, environment, result.case);
  if (!saved) return history.drop(result);
  history.note(result, { name: saved.name, revision: saved.revision, checks: saved.checks });
  await createTask(env, environment, run, saved, id).catch((error: unknown) => {
    if (!(error instanceof SlipwayError)) throw error;
    history.note(result, { status: "failed", problem: problemOf(error), task: null });
  });
}

/** Takes a running case's next step, if it has one. Its task reports back whenever it may. */
export async function pursue(pursuit: Pursuit, result: ResultRow): Promise<void> {
  const { env, environment, history, run } = pursuit;
  const { team } = environment;
  const id = result.task ?? "";
  const isCancelled = run.status === "cancelled";
  const progress = await taskObject(env, team, id).progress();
  if (!progress && !isCancelled) return start(pursuit, result, id);
  const stint = progress && (await taskObject(env, team, id).stint(1));
  if (!stint) return history.note(result, { status: "cancelled", task: null });

  const { task, overtaken } = stint;
  if (!overtaken && (task.status !== "idle" || task.pause)) {
    if (isCancelled && !(await instruct(env, team, id, { type: "stop" })))
      history.note(result, { status: "cancelled" });
    return;
  }
  const last = overtaken ?? task.turn;
  const [detail, warnings] = await Promise.all([taskObject(env, team, id).exported(), firstWarnings(env, team, id)]);
  const earlier = detail?.turns.filter(({ number }) => number < last.number) ?? [];
  // That takes it out of the team's list, and gives its runner's place to the next case.
  if (!overtaken) await instruct(env, team, id, { type: "change", archived: true });
  history.note(result, { ...judge(earlier, last, result.checks), warnings });
}
