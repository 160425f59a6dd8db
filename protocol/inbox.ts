import { z } from "zod";
import { TaskSummary } from "./tasks.ts";
import { Count, Time } from "./values.ts";

export const Inbox = z.object({
  items: z
    .array(z.object({ task: TaskSummary, unread: z.boolean() }))
    .describe("Waiting for an answer, then failed, then ready for review; in each, the newest first."),
  counts: z.object({ answer: Count, failed: Count, review: Count }).describe("Of the whole inbox."),
});
export type Inbox = z.infer<typeof Inbox>;

export const InboxMark = z.strictObject({
  mark: z
    .enum(["read", "unread", "done"])
    .describe(
      "`done` also takes it out of the inbox until the task needs the caller again, unless it waits for an answer.",
    ),
  since: Time.optional().describe("The `attention.since` that the caller saw. Anything newer is left as it is."),
});
export type InboxMark = z.infer<typeof InboxMark>;
