import { taskLink } from "../../protocol/addresses.ts";
import { type Problem, problemOf, SlipwayError } from "../../protocol/errors.ts";
import { paragraphs } from "../../protocol/follow-ups.ts";
import { newId } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import { stopped } from "../../protocol/problems.ts";
import type { Task } from "../../protocol/tasks.ts";
import { taskObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";
import { hasUnpushed } from "../tasks/machine/automation.ts";
import type { Stint } from "../tasks/progress.ts";
import { senderOf } from "../tasks/submit.ts";
import type { Desk, Reply } from "./asks.ts";
import { authorOf, createTask, mayPush, resumeTask } from "./beginning.ts";
import type { Ending } from "./history.ts";
import type { RunRow } from "./object-tables.ts";
import { shortened } from "./prompts.ts";

// One run, from beginning its turn to delivering what came of it. Each step can be taken twice.

/** Linear takes a session for abandoned after half an hour without a word. */
const SIGN_OF_LIFE_MS = 15 * 60_000;

const SUMMARY_CHARACTERS = 5000;

const madePrivate: Problem = {
  code: "wrong_state",
  message: "The task has been made private.",
  hint: "Its owner goes on with it.",
};

/** What is to be stored and said. Nothing while the task is at work, which reports back when that changes. */
export type Step = { note?: Partial<RunRow>; ending?: Ending; reply?: Reply | undefined };

function endWithout({ ask }: RunRow, ending: Ending): Step {
  const { problem = null } = ending;
  const isNews = ask?.isSpoken || ending.status === "failed";
  const reply: Reply = { type: "ended", link: null, answer: "", problem, changes: null };
  return { ending: { ...ending, task: null }, reply: isNews ? reply : undefined };
}

async function begin(desk: Desk, run: RunRow, task: string): Promise<Step> {
  const { automation } = desk;
  if (run.isStopped) return endWithout(run, { status: "cancelled", problem: stopped });
  try {
    const turn = run.resumes ? await resumeTask(desk, run, task) : await createTask(desk, run, task).then(() => 1);
    const started: Reply = { type: "started", link: taskLink(automation, task), isReview: run.cause === "review" };
    return { note: { turn }, reply: run.ask?.isSpoken ? started : undefined };
  } catch (error) {
    if (!(error instanceof SlipwayError)) throw error;
    const mayWait = Date.now() < (run.startedAt ?? 0) + automation.spec.timeoutSeconds * 1000;
    if (error.code === "turn_running" && mayWait) return {};
    const isGone = run.resumes && error.code === "not_found";
    if (isGone && run.cause !== "followUp") return { note: { task: newId(), resumes: false } };
    return endWithout(run, { status: isGone ? "skipped" : "failed", problem: problemOf(error) });
  }
}

async function deliver(desk: Desk, run: RunRow, task: Task): Promise<void> {
  const { env, automation } = desk;
  const { team, spec } = automation;
  // Of the text from outside only the title gets into the pull request, with nothing in it that a forge would act on.
  const title = run.ask
    ? task.title
        .replace(/[#@]|:\/\//g, "")
        .replace(/\[(.*?)\]/g, "($1)")
        .trim() || spec.name
    : undefined;
  const goal = run.ask ? paragraphs(run.ask.request, run.source?.url) : spec.prompt;
  const command = {
    type: "deliver",
    ...(await senderOf(desk.env, desk.automation.team, await authorOf(desk, run))),
    link: taskLink(automation, task.id),
    title: task.delivery ? undefined : title,
    message: title,
    goal: task.delivery ? undefined : goal.slice(0, limits.descriptionCharacters).toWellFormed(),
    pullRequest: spec.delivers === "draft" || spec.delivers === "ready" ? spec.delivers : "none",
    keepsState: true,
    tree: task.turn.tree ?? undefined,
    confirmsWorkflows: false,
  } as const;
  unwrap(await taskObject(env, team, task.id).command(command, { key: `${run.id}:deliver`, fingerprint: "" }));
}

function endingOf({ turn, checks, delivery }: Pick<Task, "turn" | "checks" | "delivery">): Ending {
  if (turn.problem) return { status: turn.problem.code === "stopped" ? "cancelled" : "failed", problem: turn.problem };
  const failed = checks.find(({ status }) => status === "failed");
  if (failed) {
    const message = `A check failed: ${failed.command.slice(0, 200).toWellFormed()}`;
    return { status: "failed", problem: { code: "check_failed", message, hint: "Read its log in the task." } };
  }
  if (delivery?.problem) return { status: "failed", problem: delivery.problem };
  return { status: "succeeded", pull: delivery?.repositories.find(({ pull }) => pull)?.pull };
}

function replyOf({ automation }: Desk, run: RunRow, stint: Stint, ending: Ending, isPushed: boolean): Reply {
  const { task, said, hasChangedFiles } = stint;
  const link = taskLink(automation, task.id);
  const { problem = null, pull = null } = ending;
  const commit = run.ask?.head?.pin.commit;
  if (run.cause === "review" && commit && !problem) {
    const [summary, findings] = [shortened(said?.text ?? "", SUMMARY_CHARACTERS), task.review?.findings ?? []];
    return { type: "reviewed", link, commit, summary, findings, isUntrusted: Boolean(task.isUntrusted) };
  }
  const answer = shortened(said?.text ?? "", limits.answerCharacters);
  const changes = { verdict: task.verdict, pull, branch: isPushed ? task.branch : null };
  return { type: "ended", link, answer, problem, changes: hasChangedFiles || isPushed ? changes : null };
}

function end(desk: Desk, run: RunRow, stint: Stint, ending: Ending, isPushed = false): Step {
  const ownTree = mayPush(desk.automation.spec, run) ? (stint.overtaken ?? stint.task.turn).tree : null;
  return { ending, note: { ownTree }, reply: replyOf(desk, run, stint, ending, isPushed) };
}

function progressOf({ startedAt, reported, ask }: RunRow, { said }: Stint): Step {
  const beat = Math.floor((Date.now() - (startedAt ?? 0)) / SIGN_OF_LIFE_MS);
  const mark = `${said?.id} ${beat}`;
  if (!ask || mark === reported || (!said && beat === 0)) return {};
  const text = said && shortened(said.text, limits.answerCharacters);
  return { note: { reported: mark }, reply: { type: "progress", text } };
}

export async function pursue(desk: Desk, run: RunRow): Promise<Step> {
  const { env, automation } = desk;
  const id = run.task ?? "";
  if (run.turn === null) return begin(desk, run, id);
  const object = taskObject(env, automation.team, id);
  const stint = await object.stint(run.turn);
  if (!stint) return endWithout(run, { status: "cancelled" });
  const { task, overtaken, hasChangedFiles } = stint;
  if (run.ask && !task.shared) return endWithout(run, { status: "cancelled", problem: madePrivate });
  // The task is a person's now, and so is delivering it.
  if (overtaken) return end(desk, run, stint, endingOf({ turn: overtaken, checks: overtaken.checks, delivery: null }));

  // An earlier delivery is not this run's.
  const delivery = task.delivery && task.delivery.at >= (task.turn.endedAt ?? Infinity) ? task.delivery : null;
  if (run.isStopped && !delivery) {
    const command = { type: "stop", ...(await senderOf(desk.env, desk.automation.team, task.owner)) } as const;
    const { status } = unwrap(await object.command(command, { key: `${run.id}:stop`, fingerprint: "" })).task;
    return status === "idle" ? end(desk, run, stint, { status: "cancelled", problem: stopped }) : {};
  }
  if (task.status !== "idle" || task.pause) return progressOf(run, stint);
  if (delivery?.status === "pushing" || delivery?.status === "opening") return {};

  const ending = endingOf({ turn: task.turn, checks: hasChangedFiles ? task.checks : [], delivery });
  // An earlier run's work that could not be delivered gets another try.
  const hasWork =
    ((hasChangedFiles && hasUnpushed(task)) || task.delivery?.status === "failed") && task.verdict !== "failed";
  if (ending.status !== "succeeded" || delivery || !hasWork || !mayPush(automation.spec, run))
    return end(desk, run, stint, ending, delivery !== null && delivery.tree === task.tree);
  try {
    await deliver(desk, run, task);
    return {};
  } catch (error) {
    if (!(error instanceof SlipwayError)) throw error;
    return end(desk, run, stint, { status: "failed", problem: problemOf(error) });
  }
}
