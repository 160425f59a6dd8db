import type { InboxMark } from "../../protocol/inbox.ts";
import { client } from "../sync/client.ts";
import { withDeadline } from "../sync/commands.ts";

/** With `since`, whatever the task has come to need after that stays unread. */
export function markTask(team: string, task: string, body: InboxMark): Promise<unknown> {
  return withDeadline((signal) => client.call("PUT /teams/:team/inbox/:task", { team, task, body, signal }));
}

export function markAll(team: string, body: InboxMark): Promise<unknown> {
  return withDeadline((signal) => client.call("PUT /teams/:team/inbox", { team, body, signal }));
}
