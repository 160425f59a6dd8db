import { z } from "zod";
import type { DynamicToolCallResponse } from "../../protocol/codex/v2/DynamicToolCallResponse.ts";
import { isTable } from "../../protocol/config-values.ts";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { newId } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import type { ToolOrder } from "../../protocol/outfit.ts";
import { REPEAT_REFUSED, type ToolOutcome, toolOutput } from "../../protocol/tool-calls.ts";
import type { Link } from "../link/link.ts";
import { runJob } from "../sandbox/job.ts";
import { schemaFault } from "../schema-check.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import type { TurnEntries } from "../tasks/turn-entries.ts";

const Call = z.object({ callId: z.string().max(200), tool: z.string(), arguments: z.unknown() });

const LOGS_MS = 2000;
/** With these the edge says that it has made no call. */
const REFUSALS = ["tool_unavailable", "limit_reached", "wrong_state"];

const UNKNOWN = "The outcome of this call is unknown: it may or may not have had its effect. Do not make it again.";

export type ToolContext = {
  workspace: Workspace;
  link: Link;
  entries: TurnEntries;
  directory: string;
  isReadOnly: boolean;
};

/** The edge knows a repeated call by its arguments' text. */
const sorted = (_key: string, value: unknown): unknown =>
  isTable(value) ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1))) : value;

const failed = (output: string): ToolOutcome => ({ status: "failed", output });

/** One turn's calls of custom tools. The edge logs each before it is made, so a crash cannot hide one. */
export class ToolCalls {
  readonly #context: ToolContext;
  readonly #ended = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  /** Calls whose outcome the model was told is unknown, without the edge hearing that it was. */
  readonly #unreported = new Set<string>();

  constructor(context: ToolContext) {
    this.#context = context;
  }

  async answer(params: unknown): Promise<DynamicToolCallResponse> {
    const calling = this.#call(params).catch((error) => failed(`The call was not made: ${messageOf(error)}`));
    this.#running.add(calling);
    const { status, output } = await calling;
    this.#running.delete(calling);
    const text = status === "unknown" ? `${UNKNOWN} ${output}` : output;
    return { success: status === "succeeded", contentItems: [{ type: "inputText", text }] };
  }

  /** Resolves when no command is running any more. */
  async end(): Promise<void> {
    this.#ended.abort(new Error("The turn has ended."));
    await Promise.all(this.#running);
  }

  async #call(params: unknown): Promise<ToolOutcome> {
    const { workspace, link, entries } = this.#context;
    const { callId: item, tool: name, arguments: given = {} } = Call.parse(params);
    const tool = workspace.outfit.tools.find((each) => each.name === name);
    if (!tool) return failed("This tool has been deleted or switched off.");
    if (this.#running.size >= limits.callsAtOnce) return failed(`${limits.callsAtOnce} calls are running already.`);
    const json = JSON.stringify(given, sorted);
    if (json.length > limits.toolCharacters)
      return failed(`The arguments are longer than ${limits.toolCharacters} characters.`);

    if (this.#unreported.has(name + json)) return failed(REPEAT_REFUSED);
    const key = newId();
    const call = {
      key,
      turn: entries.turn,
      item,
      extension: tool.id,
      arguments: json,
      refusal: this.#refusal(tool, given),
    };
    const logged = await link.callTool(call, this.#ended.signal).catch((error): ToolOutcome => {
      if (error instanceof SlipwayError && REFUSALS.includes(error.code)) throw error;
      return { status: "unknown", output: "The call was cut off." };
    });
    const outcome = logged ?? (await this.#run(tool, key, json));
    // From the next turn on, the edge itself takes the model not to know.
    await link.endToolCall(key, outcome, AbortSignal.timeout(LOGS_MS)).catch(() => {
      if (outcome.status === "unknown") this.#unreported.add(name + json);
    });
    if (outcome.status === "unknown")
      entries.notice(
        "warning",
        `The outcome of a call of ${name} is unknown, so it is not repeated until it is settled.`,
      );
    return outcome;
  }

  #refusal({ readOnly, inputSchema }: ToolOrder, given: unknown): string | undefined {
    if (this.#context.isReadOnly && !readOnly) return "This turn is read-only, and the tool may have effects.";
    const fault = schemaFault(given, inputSchema);
    return fault && `The arguments do not match the tool's schema at ${fault.slice(0, 1000)}`;
  }

  async #run({ backend, timeoutSeconds }: ToolOrder, key: string, input: string): Promise<ToolOutcome> {
    if (backend.type !== "command") return failed("The tool has just been changed.");
    const { workspace, directory, isReadOnly } = this.#context;
    const { world } = workspace;
    const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
    let printed = "";
    try {
      const { status, stderr } = await runJob(workspace.network, {
        ...world,
        mounts: world.mounts.map((mount) => ({
          ...mount,
          writable: mount.writable && (!isReadOnly || mount.target === "/tmp"),
        })),
        variables: { ...world.variables, SLIPWAY_IDEMPOTENCY_KEY: key },
        script: ["tool.sh", directory, backend.command],
        input,
        signal: AbortSignal.any([this.#ended.signal, timeout]),
        onOutput(text, stream) {
          if (stream === "stdout" && printed.length <= limits.toolCharacters) printed += text;
        },
      });
      if (status === 0) return { status: "succeeded", output: toolOutput(printed) };
      if (status === 137) return { status: "unknown", output: "The command was killed." };
      return failed(toolOutput(`The command ended with status ${status}.\n${stderr}${printed}`));
    } catch (error) {
      return {
        status: "unknown",
        output: timeout.aborted ? `The command was ended after ${timeoutSeconds} s.` : messageOf(error),
      };
    }
  }
}
