import type { Memory, MemoryState } from "../../protocol/memory.ts";
import { ago, indented, oneLine, table } from "../terminal.ts";

function stateOf({ enabled, isUpdating }: MemoryState): string {
  if (!enabled) return "off";
  return isUpdating ? "on, updating" : "on";
}

const ageOf = ({ updatedAt }: MemoryState): string => (updatedAt === null ? "never" : ago(updatedAt));

export function memoryTable(memories: MemoryState[]): string {
  const rows = memories.map((one) => [
    one.environment,
    stateOf(one),
    ageOf(one),
    oneLine(one.problem?.message ?? "", 80),
  ]);
  return table([["ENVIRONMENT", "MEMORY", "UPDATED", "PROBLEM"], ...rows]);
}

export function describeMemory(memory: Memory): string {
  const { environment, problem, summary, notes } = memory;
  const facts = [
    ["Environment", environment],
    ["Memory", stateOf(memory)],
    ["Updated", ageOf(memory)],
    ...(problem ? [["Problem", `${problem.message} ${problem.hint}`]] : []),
  ];
  const parts = [{ name: "Summary", text: summary }, ...notes]
    .filter(({ text }) => text.trim())
    .map(({ name, text }) => `${oneLine(name)}\n${indented(text.trim())}`);
  return [table(facts), ...parts].join("\n\n");
}
