import { type Command, Option } from "commander";
import type { z } from "zod";
import type { NewDelivery } from "../../protocol/delivery.ts";
import { problemOf, SlipwayError } from "../../protocol/errors.ts";
import type { Task } from "../../protocol/tasks.ts";
import { asDelivered, verdictOf } from "../../protocol/verdict.ts";
import { confirm } from "../confirmation.ts";
import { type Connection, connect } from "../connection.ts";
import { deliveredLines, obstacleLines, pullLines } from "../descriptions/evidence.ts";
import { startsTurn } from "../exec/report.ts";
import { JSON_FLAG, type JsonFlag, notEmpty, repeatable, taskCommand } from "../flags.ts";
import { breakSilence, oneLine, print, printJson, progress } from "../terminal.ts";

type Wish = z.input<typeof NewDelivery>;
type Flags = JsonFlag &
  Pick<Wish, "leaveOut" | "title" | "message" | "goal"> & {
    all?: boolean;
    draft?: boolean;
    ready?: boolean;
    confirmWorkflows?: boolean;
  };

/** Gives the task once its delivery has ended, well or badly. */
async function ship(edge: Connection, task: string, body: Wish): Promise<Task> {
  let head = await edge.call("POST /teams/:team/tasks/:task/delivery", { ...edge.at(task), body });
  using _ = breakSilence("Still delivering");
  for await ({ head } of edge.watchTask(task)) if (!["pushing", "opening"].includes(head.delivery?.status ?? "")) break;
  return head;
}

async function deliver(task: string, flags: Flags, pullRequest: Wish["pullRequest"]): Promise<void> {
  const { title, message, goal, confirmWorkflows: confirmsWorkflows } = flags;
  const edge = await connect();
  const body = { leaveOut: flags.all ? [] : flags.leaveOut, title, message, goal, pullRequest, confirmsWorkflows };
  let head = await ship(edge, task, body);
  const needed = head.delivery?.problem?.code === "confirmation_needed" ? head.delivery.problem : undefined;
  if (needed) {
    const hint = `Read them with \`slipway task diff ${task}\`, then add --confirm-workflows.`;
    if (!process.stdin.isTTY) throw SlipwayError.from({ ...needed, hint });
    await confirm({
      warning: "",
      question: () => `${needed.message} Push them?`,
      declined: "Nothing was pushed.",
      hint,
    });
    head = await ship(edge, task, { ...body, confirmsWorkflows: true, tree: head.tree ?? undefined });
  }

  const { delivery, branch, conflicts, checks } = head;
  if (delivery?.problem)
    throw SlipwayError.from({
      ...delivery.problem,
      ...(conflicts.length > 0 && { hint: `Next: slipway task resolve ${task}` }),
    });
  if (flags.json || !delivery) return printJson(delivery);
  print(deliveredLines(delivery, branch).join("\n"));
  if (delivery.leaveOut.length > 0) progress(`Left out: ${delivery.leaveOut.join(", ")}`);
  if (pullRequest !== "none" && delivery.repositories.some(({ pull }) => !pull))
    progress("A pull request needs a connection to the repository's forge: slipway forge --help");
  progress(`Checks: ${verdictOf(asDelivered(checks, delivery.leaveOut.length))}`);
}

async function show(task: string, { json }: JsonFlag): Promise<void> {
  const edge = await connect();
  // What is stored is worth showing even if the runner, the remote or the forge is away.
  const warn = (error: unknown): undefined => void progress(`warning: ${problemOf(error).message}`);
  const [live, { overlaps }] = await Promise.all([
    edge.call("GET /teams/:team/tasks/:task/pulls", edge.at(task)).catch(warn),
    edge.call("GET /teams/:team/tasks/:task/overlaps", edge.at(task)),
    edge.call("POST /teams/:team/tasks/:task/standing", edge.at(task)).catch(warn),
  ]);
  const head = await edge.readTask(task);
  const { delivery, standing, conflicts, unpushed, verdict } = head;
  if (json)
    return printJson({ delivery, standing, conflicts, unpushed, verdict, overlaps, pulls: live?.pulls ?? null });
  const lines = [
    `Delivery: ${delivery?.status ?? "none"}`,
    ...(delivery?.problem ? [delivery.problem.message] : []),
    `Checks: ${verdict}`,
    ...(delivery?.leaveOut.length ? [`Left out of the branch: ${oneLine(delivery.leaveOut.join(", "), 400)}`] : []),
    ...(delivery ? deliveredLines(delivery, head.branch) : []),
    ...(live?.pulls.flatMap(pullLines) ?? []),
    ...obstacleLines(head, overlaps),
  ];
  print(lines.join("\n"));
}

/** The `task` commands that take a task's work to its remote. */
export function addDeliveryCommands(tasks: Command): void {
  const pushing = (name: string): Command =>
    taskCommand(tasks, name)
      .option("-m, --message <text>", "for the commit of what is uncommitted", notEmpty)
      .option(
        "--leave-out <path>",
        "keep this changed file off the branch, also later; repeatable",
        repeatable(notEmpty),
      )
      .addOption(new Option("--all", "leave nothing out").conflicts("leaveOut"))
      .option("--confirm-workflows", "you have read the changes to CI workflow files")
      .option(...JSON_FLAG);
  pushing("push")
    .description("commit what is uncommitted and push the task's branch, never by force")
    .action((task: string, flags: Flags) => deliver(task, flags, "none"));
  pushing("deliver")
    .description("push, and open or update the pull request")
    .option("--title <title>", "the pull request's title", notEmpty)
    .option("--goal <text>", "for its description; the default is the first prompt")
    .option("--draft", "make it a draft")
    .addOption(new Option("--ready", "make it ready for review").conflicts("draft"))
    .action((task: string, flags: Flags) =>
      deliver(task, flags, flags.draft ? "draft" : flags.ready ? "ready" : undefined),
    );
  taskCommand(tasks, "delivery")
    .description("show the branch, its pull request, CI and comments, and what stands in the way of a merge")
    .option(...JSON_FLAG)
    .action(show);
  startsTurn(
    taskCommand(tasks, "resolve").description("have Codex resolve a conflict with what others pushed"),
    "POST /teams/:team/tasks/:task/conflicts/resolve",
  );
}
