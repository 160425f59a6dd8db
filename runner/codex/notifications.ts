import { z } from "zod";
import type { ServerNotification } from "../../protocol/codex/ServerNotification.ts";
import { CodexItem, type EntryContent } from "../../protocol/journal.ts";
import type { TurnEntries } from "../tasks/turn-entries.ts";

export type TurnOutcome = { status: string; error: string | undefined };

/** Where one turn's notifications go. */
export type TurnListener = { entries: TurnEntries; onEnd(outcome: TurnOutcome): void };

/** The field of each item type that streams, and so becomes the entry's text. */
const TEXT_FIELDS = new Map([
  ["agentMessage", "text"],
  ["plan", "text"],
  ["reasoning", "summary"],
  ["commandExecution", "aggregatedOutput"],
]);

const Text = z.union([z.string(), z.array(z.string()).transform((parts) => parts.join("\n\n"))]).catch("");

function contentOf(item: CodexItem, state: "open" | "done"): EntryContent {
  const field = TEXT_FIELDS.get(item.type);
  if (!field) return { text: "", body: { kind: "item", item, state } };
  return { text: Text.parse(item[field]), body: { kind: "item", item: { ...item, [field]: undefined }, state } };
}

type Handler = (params: unknown, listener: TurnListener) => void;

/** A notification that does not have the expected shape is dropped. */
function on<Shape extends z.ZodRawShape>(
  shape: Shape,
  handle: (params: z.infer<z.ZodObject<Shape>>, listener: TurnListener) => void,
): Handler {
  const schema = z.object(shape);
  return (params, listener) => {
    const parsed = schema.safeParse(params);
    if (parsed.success) handle(parsed.data, listener);
  };
}

const onItem = (state: "open" | "done"): Handler =>
  on({ item: CodexItem }, ({ item }, { entries }) => {
    // The edge wrote the person's message into the journal when it took it.
    if (item.type !== "userMessage") entries.put(item.id, contentOf(item, state), state);
  });

const onDelta = on({ itemId: z.string(), delta: z.string() }, ({ itemId, delta }, { entries }) =>
  entries.append(itemId, delta),
);

const HANDLERS: Partial<Record<string, Handler>> = {
  "item/started": onItem("open"),
  "item/completed": onItem("done"),
  "item/agentMessage/delta": onDelta,
  "item/plan/delta": onDelta,
  "item/commandExecution/outputDelta": onDelta,
  "item/reasoning/summaryTextDelta": onDelta,
  "item/reasoning/summaryPartAdded": on(
    { itemId: z.string(), summaryIndex: z.number() },
    ({ itemId, summaryIndex }, { entries }) => {
      if (summaryIndex > 0) entries.append(itemId, "\n\n");
    },
  ),
  "turn/plan/updated": on(
    { plan: z.array(z.object({ step: z.string(), status: z.string() })) },
    ({ plan }, { entries }) =>
      entries.put("plan", contentOf({ type: "todoList", id: "plan", steps: plan }, "done"), "done"),
  ),
  warning: on({ message: z.string() }, ({ message }, { entries }) => entries.notice("warning", message)),
  "turn/completed": on(
    { turn: z.object({ status: z.string(), error: z.object({ message: z.string() }).nullish() }) },
    ({ turn }, { onEnd }) => onEnd({ status: turn.status, error: turn.error?.message }),
  ),
} satisfies Partial<Record<ServerNotification["method"], Handler>>;

export function handleNotification(method: string, params: unknown, listener: TurnListener): void {
  if (Object.hasOwn(HANDLERS, method)) HANDLERS[method]?.(params, listener);
}
