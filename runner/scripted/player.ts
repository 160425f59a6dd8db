import { Readable } from "node:stream";
import type { Usage } from "../../protocol/tasks.ts";
import type { Progress } from "./conversation.ts";
import { HttpFailure, type ModelEvent, type Step, say } from "./steps.ts";

/** A script uses no tokens. Every response reports these figures, so that metering can be checked. */
export const usagePerResponse: Usage = {
  inputTokens: 1200,
  cachedInputTokens: 200,
  outputTokens: 40,
  reasoningOutputTokens: 10,
};

export type ScriptedReply = { statusCode: number; headers: Record<string, string>; body: Readable };

/** Plays the steps that are due as one HTTP reply, which begins with their first event. */
export async function play(steps: readonly Step[], progress: Progress, signal: AbortSignal): Promise<ScriptedReply> {
  const events = dueEvents(steps, progress, signal);
  try {
    const first = await events.next();
    const body = Readable.from(eventStream(first.done ? [] : [first.value], events), { objectMode: false });
    return { statusCode: 200, headers: { "content-type": "text/event-stream" }, body };
  } catch (error) {
    if (error instanceof HttpFailure) return errorReply(error);
    throw error;
  }
}

export function errorReply({ status, message, code, resetsInSeconds }: HttpFailure): ScriptedReply {
  const error = {
    message,
    type: status >= 500 ? "server_error" : "invalid_request_error",
    param: null,
    code,
    resets_in_seconds: resetsInSeconds,
  };
  const body = Readable.from([JSON.stringify({ error })], { objectMode: false });
  return { statusCode: status, headers: { "content-type": "application/json" }, body };
}

async function* dueEvents(steps: readonly Step[], progress: Progress, signal: AbortSignal): AsyncGenerator<ModelEvent> {
  let spoke = false;
  let calledTool = false;
  for (const [position, step] of steps.entries()) {
    if (position < progress.nextStep) continue;
    for await (const event of step({ ...progress, position, signal })) {
      spoke ||= event.item?.type === "message";
      calledTool ||= event.item?.call_id !== undefined;
      yield event;
    }
    if (calledTool) return;
  }
  if (!spoke) yield* say("Done.")({ ...progress, position: steps.length, signal });
}

async function* eventStream(first: ModelEvent[], rest: AsyncIterable<ModelEvent>): AsyncIterable<string> {
  const id = `resp_${crypto.randomUUID()}`;
  const { inputTokens, cachedInputTokens, outputTokens, reasoningOutputTokens } = usagePerResponse;
  const usage = {
    input_tokens: inputTokens,
    input_tokens_details: { cached_tokens: cachedInputTokens },
    output_tokens: outputTokens,
    output_tokens_details: { reasoning_tokens: reasoningOutputTokens },
    total_tokens: inputTokens + outputTokens,
  };
  yield [{ type: "response.created", response: { id } }, ...first].map(frame).join("");
  for await (const event of rest) yield frame(event);
  yield frame({ type: "response.completed", response: { id, usage } });
}

function frame(event: ModelEvent): string {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
}
