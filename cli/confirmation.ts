import { createInterface } from "node:readline/promises";
import { SlipwayError } from "../protocol/errors.ts";
import { wrongUsage } from "./flags.ts";
import { oneLine } from "./terminal.ts";

export const YES_FLAG = ["-y, --yes", "do not ask"] as const;

/** Throws unless a person at a terminal agrees. `kind` is such as "a task"; `subject` names this one. */
export async function confirmDeletion(
  kind: string,
  subject: () => string | Promise<string>,
  hint = "Answer y to delete it.",
): Promise<void> {
  if (!process.stdin.isTTY) throw wrongUsage(`Deleting ${kind} cannot be undone.`, "Add --yes to confirm.");
  const question = `Delete ${oneLine(await subject(), 400)} for good? [y/N] `;
  using keyboard = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D reject the question, and mean no.
  const reply = await keyboard.question(question).catch(() => "");
  if (!/^y(es)?$/i.test(reply.trim())) throw new SlipwayError("stopped", "Nothing was deleted.", hint);
}
