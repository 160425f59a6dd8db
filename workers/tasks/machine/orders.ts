import type { Orders } from "../../../protocol/link.ts";
import type { Message } from "../../../protocol/messages.ts";
import type { ModelAccess } from "../../../protocol/models.ts";
import type { Facts } from "../../work/machine.ts";
import { taskMachine } from "./decide.ts";
import { resolveSettings } from "./settings.ts";
import { messageOf, openingId, openingOf, type TaskState } from "./state.ts";

/** What a crash kept from Codex, and what a lost runner may have taken with it. A runner skips those that its thread has. */
function unheardMessages({ task, unheard, unsaved = [] }: TaskState, entry: Facts["entry"]): Message[] {
  const ids = new Set([...unsaved.map((message) => message.entry), ...unheard.map(openingId)]);
  return [...ids]
    .flatMap((id) => entry(id) ?? [])
    .filter(({ turn }) => turn < task.turn.number)
    .sort((a, b) => a.turn - b.turn)
    .flatMap((found) => messageOf(found) ?? []);
}

/** What the task's runner should be doing now. */
export function ordersFor(
  state: TaskState,
  entry: Facts["entry"],
  model: ModelAccess | undefined,
  isLeaving = false,
): Orders {
  const { task, answers, goalRevision, endTerminals } = state;
  const opening = openingOf(entry(openingId(task.turn.number)));
  if (taskMachine.phase(state) !== "active" || !opening || !model)
    return { turn: null, endTerminals, isArchived: task.archived };
  const turn = {
    ...opening,
    unheard: unheardMessages(state, entry),
    number: task.turn.number,
    settings: resolveSettings(task.turn.settings, state.models, model.kind === "provider" ? model.model : null),
    model,
    directory: task.directory,
    stop: task.status === "stopping",
    steers: task.queue.filter(({ steer }) => steer),
    answers,
    goal: task.goal,
    goalRevision,
    isLastRound: isLeaving || JSON.stringify(task.settings) !== JSON.stringify(task.turn.settings),
  };
  return { turn, endTerminals };
}
