import type { Orders } from "../../../protocol/link.ts";
import type { Message } from "../../../protocol/messages.ts";
import type { ModelAccess } from "../../../protocol/models.ts";
import type { Facts } from "../../work/machine.ts";
import { taskMachine } from "./decide.ts";
import { resolveSettings } from "./settings.ts";
import { openingId, openingOf, type TaskState, wasDelivered } from "./state.ts";

/** A runner remembers which of these its thread has had. */
const UNSAVED_TURNS = 10;

/** The prompts that a crash kept from Codex, and those of turns that a lost runner may have taken with it. */
function unheardPrompts(state: TaskState, entry: Facts["entry"]): Message[] {
  const newest = state.task.turn.number;
  const unsaved = Array.from({ length: UNSAVED_TURNS }, (_, back) => newest - 1 - back).filter(
    (turn) => turn > (state.save?.turn ?? 0) && wasDelivered(state, turn),
  );
  return [...new Set([...state.unheard, ...unsaved])]
    .sort((a, b) => a - b)
    .flatMap((turn) => openingOf(entry(openingId(turn))) ?? [])
    .flatMap(({ action, message }) => (action === "prompt" ? message : []));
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
    unheard: unheardPrompts(state, entry),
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
