import { SlipwayError } from "../../../protocol/errors.ts";
import { follow } from "./people.ts";
import type { AutomatedTurn, Draft, TaskCommand, TaskState } from "./state.ts";
import { messageFrom, requireIdle, startTurn } from "./turns.ts";

const WIDTHS = { "read-only": 0, "workspace-write": 1, "danger-full-access": 2 };

export function isWithin(task: TaskState["task"], { environment, sandbox }: AutomatedTurn["bounds"]): boolean {
  const isWider = WIDTHS[task.settings.permissions.sandbox] > WIDTHS[sandbox];
  return task.shared && !task.archived && task.environment === environment && !isWider;
}

export const hasUnpushed = ({
  delivery,
  tree,
  changes,
}: Pick<TaskState["task"], "delivery" | "tree" | "changes">): boolean =>
  delivery?.tree ? delivery.tree !== tree : changes !== null;

/** An automation's turn in a task that exists. It waits for nobody, and never takes a person's work along to the remote. */
export function automate(draft: Draft, command: TaskCommand & { type: "automate" }): void {
  const { state, task } = draft;
  const { prompt, automation, bounds, willPush, ownTree, onlyAt, author } = command;
  if (!isWithin(task, bounds))
    throw new SlipwayError("not_found", "The task is out of the automation's bounds.", "Go on in the task itself.");
  requireIdle(draft);
  if (state.shipment || task.pause)
    throw new SlipwayError("turn_running", "The task is still busy with earlier work.", "Ask again later.");
  if (onlyAt && !task.delivery?.repositories.some(({ commit }) => commit === onlyAt))
    throw new SlipwayError("not_found", "The task has pushed another commit since.", "Wait for that one's results.");
  if (willPush && hasUnpushed(task) && task.tree !== ownTree)
    throw new SlipwayError(
      "wrong_state",
      "Somebody has made changes in the task that are not pushed.",
      "Go on in the task, or deliver them and ask again.",
    );
  startTurn(draft, { action: "prompt", message: messageFrom(draft, command, prompt) });
  follow(draft, author);
  state.watcher = automation;
}
