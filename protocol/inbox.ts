import { z } from "zod";
import { TaskSummary } from "./tasks.ts";
import { Count, Person, Time } from "./values.ts";

/** Somebody has asked for a person. */
export const Call = z.object({ kind: z.enum(["mentioned", "assigned"]), by: Person, since: Time });
export type Call = z.infer<typeof Call>;

/** In order of urgency, which is also that of the alphabet. */
export const InboxKind = z.enum(["answer", "failed", "mention", "review"]);
export type InboxKind = z.infer<typeof InboxKind>;

export const Inbox = z.object({
  items: z
    .array(
      z.object({
        task: TaskSummary,
        kind: InboxKind.describe("`mention` includes an assignment. The others are the task's `attention.kind`."),
        call: Call.nullable().describe("Until the caller is done with it."),
        unread: z.boolean(),
      }),
    )
    .describe("By kind; in each, the newest first."),
  counts: z.record(InboxKind, Count).describe("Of the whole inbox."),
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
