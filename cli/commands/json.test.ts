import { Command } from "commander";
import { expect, test, vi } from "vitest";
import { main } from "../main.ts";

/** These print a file in a format of its own, byte for byte. */
const DOCUMENTS = [
  "chat export",
  "diagnostics events",
  "env export",
  "file cat",
  "task diff",
  "task download",
  "task export",
];

/** It joins a terminal, whose output is the program's own. */
const INTERACTIVE = ["terminal attach"];

const SHOWS = /^(list|show|print|follow|find|search|compare)\b/i;

async function wholeProgram(): Promise<Command> {
  using parse = vi.spyOn(Command.prototype, "parseAsync").mockResolvedValue(undefined);
  using _ = vi.spyOn(process, "exit").mockReturnValue(undefined);
  await main([]);
  return parse.mock.contexts[0];
}

function commandsUnder(parent: Command, path: string[] = []): { name: string; command: Command }[] {
  return parent.commands.flatMap((command) => {
    const own = [...path, command.name()];
    // One that only gathers others takes no arguments or flags itself.
    const isGroup = command.commands.length > 0 && command.options.length + command.registeredArguments.length === 0;
    return [...(isGroup ? [] : [{ name: own.join(" "), command }]), ...commandsUnder(command, own)];
  });
}

test("every command that lists or shows takes --json", async () => {
  const showing = commandsUnder(await wholeProgram()).filter(
    ({ command }) => SHOWS.test(command.name()) || SHOWS.test(command.description()),
  );
  const without = showing.filter(({ command }) => !command.options.some(({ long }) => long === "--json"));
  expect(showing.map(({ name }) => name)).toEqual(expect.arrayContaining(["task list", "service token list", "audit"]));
  expect(without.map(({ name }) => name).sort()).toEqual([...DOCUMENTS, ...INTERACTIVE].sort());
});
