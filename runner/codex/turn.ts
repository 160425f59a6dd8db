import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { SlipwayError } from "../../protocol/errors.ts";
import type { TurnOrder } from "../../protocol/link.ts";
import type { Usage } from "../../protocol/tasks.ts";
import { unlessAborted } from "../failures.ts";
import type { TurnEntries } from "../tasks/turn-entries.ts";
import type { Agent } from "./agent.ts";
import { codexFailed } from "./app-server.ts";
import { handleNotification, type TurnOutcome } from "./notifications.ts";

/** How long Codex gets to write an interruption into its thread before its sandbox is ended. */
const INTERRUPT_MS = 2000;

const Scope = z.object({ threadId: z.string().nullish(), turnId: z.string().nullish() }).catch({});
const TurnAnswer = z.object({ turn: z.object({ id: z.string().max(200) }) });

export type TurnRequest = {
  threadId: string;
  order: TurnOrder;
  entries: TurnEntries;
  /** The model's first reply is held until this resolves. */
  checkpointed: Promise<unknown>;
  signal: AbortSignal;
  onUsage(usage: Usage | null): void;
};

/** Runs one turn in Codex, with the model's key bound to the gateway for just that long. Throws unless it completes. */
export async function runCodexTurn(
  agent: Agent,
  { threadId, order, entries, checkpointed, signal, onUsage }: TurnRequest,
): Promise<void> {
  const { appServer, gateway } = agent;
  const ended = Promise.withResolvers<TurnOutcome>();
  let turnId: string | undefined;
  appServer.onNotification = (method, params) => {
    // Sub-agents have threads of their own, and a command left running by an earlier turn still reports under that one.
    const scope = Scope.parse(params);
    if (scope.threadId === threadId && (scope.turnId ?? turnId) === (turnId ?? scope.turnId)) {
      handleNotification(method, params, { entries, onEnd: ended.resolve });
    }
  };
  agent.onBlocked = (message) => entries.notice("warning", message);
  gateway.open({ access: order.model, ready: checkpointed, onNotice: (text) => entries.notice("warning", text) });

  const run = async (): Promise<TurnOutcome> => {
    const model = order.model.kind === "provider" ? order.model.model : null;
    const input = [{ type: "text" as const, text: order.prompt, text_elements: [] }];
    turnId = TurnAnswer.parse(await appServer.call("turn/start", { threadId, input, model })).turn.id;
    return Promise.race([ended.promise, appServer.ended.then((cause) => Promise.reject(cause))]);
  };
  const outcome = await unlessAborted(run(), signal).catch(async (error: unknown) => {
    if (turnId && appServer.isAlive) {
      const interrupted = appServer.call("turn/interrupt", { threadId, turnId }).then(() => ended.promise);
      await Promise.race([interrupted, sleep(INTERRUPT_MS)]).catch(() => {});
    }
    // An interrupt leaves commands running, and only the sandbox's end is sure to catch those that detached.
    if (signal.aborted) await appServer.kill();
    return { thrown: error };
  });

  const { usage, problem } = gateway.shut();
  appServer.onNotification = () => {};
  agent.onBlocked = () => {};
  onUsage(usage);
  if ("thrown" in outcome) throw outcome.thrown;
  if (outcome.status === "completed") return;
  await checkpointed;
  throw problem
    ? SlipwayError.from(problem)
    : codexFailed(outcome.error ?? `Codex ended the turn as "${outcome.status}".`);
}
