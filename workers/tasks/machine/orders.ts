import type { Orders } from "../../../protocol/link.ts";
import type { ModelAccess } from "../../../protocol/models.ts";
import { taskMachine } from "./decide.ts";
import { resolveSettings } from "./settings.ts";
import type { Opening, TaskState } from "./state.ts";

/** What the task's runner should be doing now. */
export function ordersFor(state: TaskState, opening: Opening | undefined, model: ModelAccess | undefined): Orders {
  const { task, answers, goalRevision, endTerminals } = state;
  if (taskMachine.phase(state) !== "active" || !opening || !model) return { turn: null, endTerminals };
  const turn = {
    ...opening,
    number: task.turn.number,
    settings: resolveSettings(task.turn.settings, state.models, model.kind === "provider" ? model.model : null),
    model,
    stop: task.status === "stopping",
    steers: task.queue.filter(({ steer }) => steer),
    answers,
    goal: task.goal,
    goalRevision,
  };
  return { turn, endTerminals };
}
