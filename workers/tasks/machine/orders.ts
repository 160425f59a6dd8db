import type { Orders } from "../../../protocol/link.ts";
import type { ModelAccess } from "../../../protocol/models.ts";
import type { Facts } from "../../work/machine.ts";
import { taskMachine } from "./decide.ts";
import { resolveSettings } from "./settings.ts";
import { openingId, openingOf, type TaskState } from "./state.ts";

/** What the task's runner should be doing now. */
export function ordersFor(state: TaskState, entry: Facts["entry"], model: ModelAccess | undefined): Orders {
  const { task, answers, goalRevision, endTerminals } = state;
  const opening = openingOf(entry(openingId(task.turn.number)));
  if (taskMachine.phase(state) !== "active" || !opening || !model)
    return { turn: null, endTerminals, isArchived: task.archived };
  const turn = {
    ...opening,
    unheard: state.unheard.flatMap((number) => openingOf(entry(openingId(number)))?.message ?? []),
    number: task.turn.number,
    settings: resolveSettings(task.turn.settings, state.models, model.kind === "provider" ? model.model : null),
    model,
    directory: task.directory,
    stop: task.status === "stopping",
    steers: task.queue.filter(({ steer }) => steer),
    answers,
    goal: task.goal,
    goalRevision,
    isLastRound: JSON.stringify(task.settings) !== JSON.stringify(task.turn.settings),
  };
  return { turn, endTerminals };
}
