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
  if (taskMachine.phase(state) !== "active" || !opening || !model) return { turn: null, endTerminals };
  const messages = [
    ...state.unheard.flatMap((turn) => openingOf(entry(openingId(turn)))?.message ?? []),
    opening.message,
  ];
  const turn = {
    action: opening.action,
    message: {
      ...opening.message,
      prompt: messages.map(({ prompt }) => prompt).join("\n\n"),
      attachments: messages.flatMap(({ attachments }) => attachments),
    },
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
