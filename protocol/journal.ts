import { z } from "zod";
import { Edit } from "./changes.ts";
import { Check } from "./checks.ts";
import { Attachment, References } from "./messages.ts";
import { BlockedHost } from "./network.ts";
import { RequestRecord } from "./requests.ts";
import { ReviewTarget } from "./review.ts";
import { Turn } from "./tasks.ts";
import { TurnOptions } from "./turn-options.ts";
import { BlobId, Count, Id, Person, Time } from "./values.ts";
import { Workflow } from "./workflows.ts";

/** A Codex thread item. Unknown types and fields pass through; read known ones with items.ts. */
export const CodexItem = z.looseObject({ type: z.string().max(100), id: z.string().max(200) });
export type CodexItem = z.infer<typeof CodexItem>;

/** What an entry is. Whatever streams is in the entry's `text`, never in here. */
export const EntryBody = z.discriminatedUnion("kind", [
  /** What a person asked for. All but a `steer` open their turn. `text` is the prompt, or the goal's objective. */
  z.object({
    kind: z.literal("message"),
    message: Id,
    action: z.enum(["prompt", "steer", "goal", "compact", "review", "check", "open", "call"]),
    attachments: z.array(Attachment),
    references: References,
    mentions: z.array(Person).optional(),
    review: ReviewTarget.optional(),
    options: TurnOptions.optional(),
    author: Person,
    at: Time,
  }),
  /** Something that Codex asked, and what came of it. The automatic reviewer's decisions are here too. */
  RequestRecord.extend({ kind: z.literal("request") }),
  /** `text` is the message, plan, reasoning summary or command output. An item that its turn outran is `abandoned`. */
  z.object({ kind: z.literal("item"), item: CodexItem, state: z.enum(["open", "done", "abandoned"]) }),
  /** Slipway's own remark, such as a retry or a blocked host. */
  z.object({
    kind: z.literal("notice"),
    level: z.enum(["info", "warning"]),
    blocked: BlockedHost.optional(),
    build: Id.optional().describe("The build that proves what Codex proposed."),
  }),
  /** `text` is the check's output. */
  z.object({ kind: z.literal("check"), check: Check }),
  /** A run of the environment's maintenance script, and its output. In place of a command it names the lock files. */
  z.object({ kind: z.literal("maintenance"), check: Check }),
  /** The files have changed outside a turn's own work. */
  z.object({ kind: z.literal("edit"), edit: Edit }),
  /** The last entry of a turn. */
  z.object({ kind: z.literal("turnEnd"), turn: Turn }),
  /** In a chat: what the coordinator has delegated, as it stands. `text` is the plan. */
  z.object({ kind: z.literal("workflow"), workflow: Workflow }),
  /** A stretch of a build's log. */
  z.object({ kind: z.literal("log") }),
]);
export type EntryBody = z.infer<typeof EntryBody>;

export const EntryContent = z.object({ text: z.string(), body: EntryBody });
export type EntryContent = z.infer<typeof EntryContent>;

/** An entry before the journal has given it a place. */
export const NewEntry = EntryContent.extend({
  id: z.string().max(300),
  turn: Count.describe("0 in a build's log."),
  whole: z
    .object({ blob: BlobId, bytes: Count })
    .optional()
    .describe("Present when the entry was cut. The blob holds its whole text and body as JSON."),
});
export type NewEntry = z.infer<typeof NewEntry>;

export const Entry = NewEntry.extend({ position: Count.describe("From 1, without gaps.") });
export type Entry = z.infer<typeof Entry>;

/** More text for an entry. The offset, in UTF-16 units, makes a resend harmless. */
export const Append = z.object({ type: z.literal("append"), id: z.string(), offset: Count, text: z.string() });
export type Append = z.infer<typeof Append>;

export type JournalEvent<Head> = { type: "head"; head: Partial<Head> } | { type: "put"; entry: Entry } | Append;

/** What a journal's socket sends. The head is the task, the chat or the build itself. */
export type JournalMessage<Head> =
  | { type: "snapshot"; head: Head; entries: Entry[] }
  | { type: "older"; entries: Entry[] }
  | { type: "events"; events: JournalEvent<Head>[] }
  /** More text for the newest entry. Most frames are this, so it carries neither an envelope nor an id. */
  | Omit<Append, "id">;

/** What a viewer sends on any socket, besides `ping`. */
export const ViewerMessage = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ack"), at: Count }),
  /** With `from`, the answer is not one page, but reaches as far towards that position as one large frame can. */
  z.object({ type: z.literal("older"), before: Count, from: Count.optional() }),
]);
export type ViewerMessage = z.infer<typeof ViewerMessage>;
