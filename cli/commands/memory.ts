import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { SlipwayError } from "../../protocol/errors.ts";
import type { MemoryState } from "../../protocol/memory.ts";
import { confirmDeletion, YES_FLAG } from "../confirmation.ts";
import { type Connection, connect } from "../connection.ts";
import { describeMemory, memoryTable } from "../descriptions/memory.ts";
import { environmentCommand, JSON_FLAG, type JsonFlag } from "../flags.ts";
import { breakSilence, print, printJson, progress } from "../terminal.ts";

const MEMORY = "/teams/:team/environments/:environment/memory";
const POLL_MS = 1000;

async function list({ json }: JsonFlag): Promise<void> {
  const edge = await connect();
  const { memories } = await edge.call("GET /teams/:team/memory", { team: edge.team });
  if (json) return printJson({ memories });
  if (memories.length === 0) return progress("Memory belongs to an environment, and none is open to you yet.");
  print(memoryTable(memories));
}

async function show(environment: string, { json }: JsonFlag): Promise<void> {
  const edge = await connect();
  const memory = await edge.call(`GET ${MEMORY}`, { team: edge.team, environment });
  if (json) return printJson(memory);
  print(describeMemory(memory));
}

async function turn(environment: string, enabled: boolean, { json }: JsonFlag): Promise<void> {
  const edge = await connect();
  const state = await edge.call(`PUT ${MEMORY}`, { team: edge.team, environment, body: { enabled } });
  if (json) return printJson(state);
  print(`Your memory in ${environment} is ${enabled ? "on" : "off"}.`);
  progress(
    enabled
      ? "Codex adds your private tasks to it once they have rested. Those model calls count as your usage."
      : `What it holds is kept. To forget that: slipway memory reset ${environment}`,
  );
}

/** The list is asked, since it comes without the texts. */
async function settled(edge: Connection, environment: string): Promise<MemoryState> {
  using _ = breakSilence("Codex is still updating it");
  for (;;) {
    const { memories } = await edge.call("GET /teams/:team/memory", { team: edge.team });
    const state = memories.find((one) => one.environment === environment);
    if (!state)
      throw new SlipwayError("not_found", `${environment} is gone.`, "`slipway memory list` shows the others.");
    if (!state.isUpdating) return state;
    await sleep(POLL_MS);
  }
}

async function update(environment: string, { json }: JsonFlag): Promise<void> {
  const edge = await connect();
  const { tasks } = await edge.call(`POST ${MEMORY}/updates`, { team: edge.team, environment });
  if (tasks > 0) progress(`Codex is reading ${tasks} ${tasks === 1 ? "task" : "tasks"}.`);
  const state = await settled(edge, environment);
  if (json) printJson({ ...state, tasks });
  if (tasks > 0 && state.problem) throw SlipwayError.from(state.problem);
  if (!json) print(tasks > 0 ? `Updated your memory in ${environment}.` : "No idle task has anything to add.");
}

async function reset(environment: string, { yes, json }: JsonFlag & { yes?: boolean }): Promise<void> {
  const edge = await connect();
  if (!yes) await confirmDeletion("a memory", () => `all that Codex remembers of your tasks in ${environment}`);
  const state = await edge.call(`DELETE ${MEMORY}`, { team: edge.team, environment });
  if (json) return printJson(state);
  print(`Your memory in ${environment} is empty. The tasks that you have now are not added again.`);
}

export function addMemoryCommands(program: Command): void {
  const memory = program.command("memory").description("what Codex remembers of your private tasks");
  const of = (name: string): Command => environmentCommand(memory, name).option(...JSON_FLAG);
  memory
    .command("list")
    .description("list how your memory stands in each environment")
    .option(...JSON_FLAG)
    .action(list);
  of("show").description("show its summary and notes").action(show);
  of("on")
    .description("turn it on; its model calls count as your usage")
    .action((environment, flags) => turn(environment, true, flags));
  of("off")
    .description("turn it off, and keep what it holds")
    .action((environment, flags) => turn(environment, false, flags));
  of("update").description("add your recent idle tasks now, and wait for that; 1 if it fails").action(update);
  of("reset")
    .description("forget all of it")
    .option(...YES_FLAG)
    .action(reset);
}
