import { z } from "zod";
import { newId } from "../../protocol/ids.ts";
import type { HookRunItem } from "../../protocol/inspection.ts";
import { CodexItem, type EntryContent } from "../../protocol/journal.ts";
import { limits } from "../../protocol/limits.ts";
import { requestEntryId } from "../../protocol/requests.ts";
import { eventOf } from "../extensions/findings.ts";
import type { TurnEntries } from "../tasks/turn-entries.ts";
import { type Handler, type Handlers, on } from "./handlers.ts";

/** The field of each item type that streams, and so becomes the entry's text. */
const TEXT_FIELDS = new Map([
  ["agentMessage", "text"],
  ["plan", "text"],
  ["reasoning", "summary"],
  ["commandExecution", "aggregatedOutput"],
]);

/** Slipway writes these into the journal itself, so a sandbox cannot put words into a person's mouth. */
const OWN_TYPES = ["userMessage", "app", "appEffect", "speech", "generatedImage"];

const Text = z.union([z.string(), z.array(z.string()).transform((parts) => parts.join("\n\n"))]).catch("");

function contentOf(item: CodexItem, state: "open" | "done"): EntryContent {
  const field = TEXT_FIELDS.get(item.type);
  if (!field) return { text: "", body: { kind: "item", item, state } };
  return { text: Text.parse(item[field]), body: { kind: "item", item: { ...item, [field]: undefined }, state } };
}

const onItem = (state: "open" | "done"): Handler<TurnEntries> =>
  on({ item: CodexItem }, ({ item }, entries) => {
    if (!OWN_TYPES.includes(item.type)) entries.put(item.id, contentOf(item, state), state);
  });

const onDelta: Handler<TurnEntries> = on({ itemId: z.string(), delta: z.string() }, ({ itemId, delta }, entries) =>
  entries.append(itemId, delta),
);

const Review = {
  review: z.object({ status: z.string().max(100), rationale: z.string().nullish() }),
  action: z.looseObject({ type: z.string(), command: z.string().optional(), files: z.array(z.string()).optional() }),
};

const onReview: Handler<TurnEntries> = on(Review, ({ review, action }, entries) => {
  const id = newId();
  const accepts = review.status === "approved";
  const choice = { id: accepts ? "accept" : "decline", label: accepts ? "Approve" : "Decline", accepts };
  const code = (action.command ?? action.files?.join("\n") ?? JSON.stringify(action, null, 2)).slice(
    0,
    limits.entryCharacters,
  );
  const subject = action.command
    ? ({ type: "command", title: "Run this command?" } as const)
    : ({ type: "permissions", title: "Allow this?" } as const);
  const request = { id, ...subject, detail: review.rationale?.slice(0, 2000), code, fields: [], choices: [choice] };
  const by = { id: "codex", name: "Codex's automatic reviewer" };
  const body = {
    kind: "request",
    request,
    state: { status: "answered", by, at: Date.now(), choice, values: {} },
  } as const;
  entries.report({ type: "put", entry: { id: requestEntryId(id), turn: entries.turn, text: "", body } });
});

const Short = z.string().transform((text) => text.slice(0, 500));

const HookRun = z.object({
  eventName: Short,
  sourcePath: Short,
  status: Short,
  statusMessage: Short.nullable(),
  durationMs: z.int().min(0).nullable(),
  entries: z.array(z.object({ text: z.string() })),
});

const onHookRun: Handler<TurnEntries> = on({ run: HookRun }, ({ run }, entries) => {
  const { eventName, statusMessage: name, sourcePath: path, status, durationMs } = run;
  const record: HookRunItem = { event: eventOf(eventName), name, path, status, durationMs, at: Date.now() };
  const item = { type: "hookRun", id: newId(), ...record };
  const text = run.entries.map((entry) => entry.text).join("\n");
  entries.put(item.id, { text, body: { kind: "item", item, state: "done" } }, "done");
});

/** How Codex's notifications become a turn's entries. */
export const ITEM_HANDLERS: Handlers<TurnEntries> = {
  "item/started": onItem("open"),
  "item/completed": onItem("done"),
  "item/agentMessage/delta": onDelta,
  "item/plan/delta": onDelta,
  "item/commandExecution/outputDelta": onDelta,
  "item/reasoning/summaryTextDelta": onDelta,
  "item/reasoning/summaryPartAdded": on(
    { itemId: z.string(), summaryIndex: z.number() },
    ({ itemId, summaryIndex }, entries) => {
      if (summaryIndex > 0) entries.append(itemId, "\n\n");
    },
  ),
  "item/autoApprovalReview/completed": onReview,
  "hook/completed": onHookRun,
  "turn/plan/updated": on({ plan: z.array(z.object({ step: z.string(), status: z.string() })) }, ({ plan }, entries) =>
    entries.put("plan", contentOf({ type: "todoList", id: "plan", steps: plan }, "done"), "done"),
  ),
  warning: on({ message: z.string() }, ({ message }, entries) => entries.notice("warning", message)),
};
