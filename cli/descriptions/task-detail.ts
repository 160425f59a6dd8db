import type { Activity } from "../../protocol/activity.ts";
import { describeFinding } from "../../protocol/follow-ups.ts";
import type { Entry } from "../../protocol/journal.ts";
import type { TaskDetail, Turn } from "../../protocol/tasks.ts";
import { ago, indented, oneLine, table } from "../terminal.ts";
import { agentTable, describeContext, describeGoal, describeSteps, terminalTable } from "./activity.ts";
import { describeBase, labelled } from "./environments.ts";
import { describeReceipt, editTable, obstacleLines } from "./evidence.ts";
import { queueTable } from "./queue.ts";
import { describeRequest } from "./requests.ts";
import { settingsRows } from "./settings.ts";
import { describeChanges, describeMessage, describePause, describeTurn } from "./tasks.ts";
import { openTerminalTable } from "./terminals.ts";

function turnLines(turn: Turn, entries: Entry[]): string[] {
  const files = (turn.changes?.preview ?? []).map((file) => `${file.status} ${oneLine(file.path)}`);
  const unlisted = (turn.changes?.files ?? 0) - files.length;
  const own = entries.filter((entry) => entry.turn === turn.number);
  const details = [
    ...own.flatMap(({ body, text }) => (body.kind === "message" ? describeMessage(body, text) : [])),
    ...(turn.problem ? [turn.problem.message, turn.problem.hint] : []),
    ...files,
    ...(unlisted > 0 ? [`and ${unlisted} more`] : []),
    ...turn.checks.map(describeReceipt),
    ...(turn.findings ?? []).map(describeFinding),
  ];
  return ["", describeTurn(turn), ...details.map(indented)];
}

function factRows(task: TaskDetail, place: string | null): string[][] {
  const { forkedFrom, activity } = task;
  const newer = task.newerBuild === null ? "" : ` (new tasks get build ${task.newerBuild})`;
  const rows = [
    ["Task", task.archived ? `${task.id} (archived)` : task.id],
    ["Status", task.waitingFor ? `${task.status}: ${task.waitingFor}` : task.status],
    task.pause && ["Paused", describePause(task.pause)],
    ["Owner", task.owner.name],
    ["Sharing", task.shared ? "shared with the team" : "private"],
    task.assignee && ["Assigned to", task.assignee.name],
    task.shared && task.present.length > 0 ? ["Here now", task.present.map(({ name }) => name).join(", ")] : null,
    ["Sandbox", task.awake ? "awake" : "asleep"],
    ["Environment", `${labelled(task.environment, task.scriptedModel)}, build ${task.build}${newer}`],
    place === null ? null : ["In", place],
    forkedFrom && ["Forked from", `${forkedFrom.task}, turn ${forkedFrom.turn}`],
    task.base && ["Started from", describeBase(task.base)],
    ["Branch", task.branch],
    ["Directory", task.workingDirectory],
    ["Changes", describeChanges(task.changes)],
    ["Checks", task.verdict],
    task.delivery && ["Delivery", [task.delivery.status, task.pull?.url].filter(Boolean).join(", ")],
    task.reviewOf ? ["Review of", task.reviewOf] : null,
    ...settingsRows(task.settings),
    activity.context && ["Context", describeContext(activity.context)],
    ["Created", `${ago(task.createdAt)} by ${task.createdBy.name}`],
  ];
  return rows.filter((row) => row !== null);
}

const section = (heading: string, body: string | false | null): string[] => (body ? ["", heading, indented(body)] : []);

function activityLines({ steps, agents, terminals }: Activity): string[] {
  return [
    ...section("Steps", describeSteps(steps)),
    ...section("Sub-agents", agents.length > 0 && agentTable(agents)),
    ...section("Background terminals", terminals.length > 0 && terminalTable(terminals)),
  ];
}

/** `place` names its project or group. The messages among `entries` are shown with their authors. */
export function describeTask(task: TaskDetail, place: string | null, entries: Entry[]): string {
  const { id, goal, queue } = task;
  return [
    oneLine(task.title),
    "",
    table(factRows(task, place)),
    ...task.turns.flatMap((turn) => turnLines(turn, entries)),
    ...section("Edits", task.edits.length > 0 && editTable(task.edits)),
    ...section("Before a merge", obstacleLines(task, []).join("\n")),
    ...section("Goal", goal && describeGoal(goal)),
    ...activityLines(task.activity),
    ...section("Terminals", task.terminals.length > 0 && openTerminalTable(task.terminals)),
    ...section(task.queuePaused ? "Queue (paused)" : "Queue", queue.length > 0 && queueTable(queue)),
    ...section("Plan ready", task.planReady && `slipway plan accept ${id}`),
    ...task.requests.flatMap((request) => ["", describeRequest(id, request)]),
  ].join("\n");
}
