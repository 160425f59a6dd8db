import { z } from "zod";
import { FilePath } from "./files.ts";
import { jsonBytes, limits } from "./limits.ts";
import { ReviewTarget } from "./review.ts";
import { TurnOptions } from "./turn-options.ts";
import { BlobId, Count, Id, Person, Time } from "./values.ts";

export const Prompt = z
  .string()
  .max(limits.promptCharacters, `is longer than ${limits.promptCharacters} characters`)
  .refine((text) => text.trim() !== "", "is empty");

export const FileName = z
  .string()
  .min(1, "is empty")
  .refine((name) => new TextEncoder().encode(name).length <= 255, "is longer than 255 bytes")
  .refine(
    (name) => !/[/\p{Cc}]|^\.\.?$/u.test(name),
    "must be a file's name alone, without a folder or control characters",
  );

export const Attachment = z.object({
  id: BlobId,
  name: z.string(),
  bytes: Count,
  image: z
    .boolean()
    .describe("A PNG, JPEG, GIF or WebP by its content. The model sees it; any other file it can open."),
  audio: z
    .literal(true)
    .optional()
    .describe("A recording, by its content and its name. A model that takes audio hears it."),
});
export type Attachment = z.infer<typeof Attachment>;

export const AttachmentIds = z
  .array(BlobId)
  .max(limits.attachments)
  .default([])
  .describe("Ids of uploads, or of this task's earlier attachments.");

const ReferencePath = FilePath.min(1, "is empty");

/** Something in the workspace that a message points Codex to. */
export const Reference = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("file"), path: ReferencePath }),
  z.strictObject({ kind: z.literal("skill"), name: z.string().min(1).max(200), path: ReferencePath }),
  z.strictObject({ kind: z.literal("plugin"), name: z.string().min(1).max(200).describe("PLUGIN@MARKETPLACE") }),
]);
export type Reference = z.infer<typeof Reference>;

export const References = z
  .array(Reference)
  .max(limits.references)
  .refine((all) => jsonBytes(all) <= limits.referenceBytes, `are larger than ${limits.referenceBytes} bytes in all`)
  .optional()
  .describe("Files or directories to look at, and skills or plugins to use.");

export const MentionIds = z
  .array(Id)
  .max(limits.mentions)
  .optional()
  .describe("Members in whose inboxes the task lands. It has to be shared.");

export const Message = z.object({
  id: Id,
  prompt: z.string(),
  attachments: z.array(Attachment),
  references: References,
  mentions: z.array(Person).optional(),
  review: ReviewTarget.optional(),
  options: TurnOptions.optional(),
  author: Person,
  at: Time,
});
export type Message = z.infer<typeof Message>;

export const QueuedMessage = Message.extend({
  steer: z.boolean().describe("On its way into the running turn. It can no longer be edited, moved or deleted."),
});
export type QueuedMessage = z.infer<typeof QueuedMessage>;

export const NewMessage = z.strictObject({
  prompt: Prompt,
  attachments: AttachmentIds,
  references: References,
  mentions: MentionIds,
  options: TurnOptions.optional(),
  mode: z
    .enum(["queue", "steer"])
    .default("queue")
    .describe("What to do if a turn is running. On an idle task, either starts a turn."),
});

export const CONTINUE_PROMPT = "Continue where you left off. Check what was already done before you repeat anything.";
