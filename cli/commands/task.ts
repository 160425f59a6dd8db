import { once } from "node:events";
import type { Command } from "commander";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { repositoryName } from "../../protocol/repositories.ts";
import type { TaskPage } from "../../protocol/tasks.ts";
import { Connection } from "../connection.ts";
import { describeTask } from "../descriptions/task-detail.ts";
import { taskTable } from "../descriptions/tasks.ts";
import { notEmpty, taskCommand, wholeNumber } from "../flags.ts";
import { print, printJson, printVerbatim, progress } from "../terminal.ts";
import { addLifeCycleCommands } from "./life-cycle.ts";
import { addTurnCommands } from "./turn.ts";

const LARGEST_PAGE = 500;

async function list({ limit, archived, json }: { limit: number; archived?: boolean; json?: boolean }): Promise<void> {
  const edge = new Connection();
  const found: TaskPage = { tasks: [], next: null };
  do {
    const query = {
      cursor: found.next ?? undefined,
      limit: Math.min(limit - found.tasks.length, LARGEST_PAGE),
      archived: archived ? "true" : "false",
    } as const;
    const { tasks, next } = await edge.call("GET /teams/:team/tasks", { team: edge.team, query });
    found.tasks.push(...tasks);
    found.next = next;
  } while (found.next && found.tasks.length < limit);

  if (json) return printJson(found);
  if (found.tasks.length === 0 && archived) return progress("No task is archived.");
  if (found.tasks.length === 0) return progress('There is no task yet. Start one: slipway exec --env NAME "PROMPT"');
  print(taskTable(found.tasks));
  if (found.next) progress(`These are the ${limit} most recently active. --limit shows more.`);
}

async function show(task: string, { json }: { json?: boolean }): Promise<void> {
  const detail = await new Connection().readTask(task);
  if (json) return printJson(detail);
  print(describeTask(detail));
}

/** An environment has one repository, so naming it changes nothing; a wrong name must not pass for it, though. */
async function requireRepository(edge: Connection, task: string, name: string): Promise<void> {
  const { environment } = await edge.readTask(task);
  const { draft } = await edge.call("GET /teams/:team/environments/:environment", { team: edge.team, environment });
  const names = draft.repositories.map(({ url }) => repositoryName(url));
  if (names.includes(repositoryName(name))) return;
  throw new SlipwayError("not_found", `${environment} has no repository "${name}".`, `Name ${names.join(" or ")}.`);
}

async function diff(task: string, { turn, repo }: { turn?: number; repo?: string }): Promise<void> {
  const edge = new Connection();
  if (repo) await requireRepository(edge, task, repo);
  const patch = await edge.call("GET /teams/:team/tasks/:task/diff", { team: edge.team, task, query: { turn } });
  try {
    if (process.stdout.isTTY) return printVerbatim(await patch.text());
    // As bytes: a patch of a file that is not UTF-8 is not UTF-8 either.
    for await (const chunk of patch.body ?? []) if (!process.stdout.write(chunk)) await once(process.stdout, "drain");
  } catch (error) {
    throw new SlipwayError("edge_unreachable", `The patch was cut short (${messageOf(error)}).`, "Run this again.");
  }
}

export function addTaskCommands(program: Command): void {
  const tasks = program.command("task").description("read, steer and manage tasks");
  tasks
    .command("list")
    .description("list tasks, the most recently active first")
    .option("--limit <n>", "how many to list", wholeNumber(1), 50)
    .option("--archived", "list the archived tasks instead")
    .option("--json", "print JSON")
    .action(list);
  taskCommand(tasks, "show")
    .description("show a task: its state, settings, turns and all that waits")
    .option("--json", "print JSON")
    .action(show);
  taskCommand(tasks, "diff")
    .description("print a patch that git apply takes")
    .option("--turn <n>", "this turn alone, from 1", wholeNumber(1))
    .option("--repo <name>", "the repository; the default is the first", notEmpty)
    .action(diff);
  addTurnCommands(tasks);
  addLifeCycleCommands(tasks);
}
