import { createInterface } from "node:readline/promises";
import { text as readText } from "node:stream/consumers";
import type { Command } from "commander";
import { SlipwayError } from "../protocol/errors.ts";
import { wrongUsage } from "./flags.ts";
import { oneLine, progress } from "./terminal.ts";

// Secrets never come as arguments, which other users and a shell's history could read.

/** For a command that allows excess arguments only because Commander's own refusal would repeat a key. */
export function refuseSecretArgument({ args }: Command): void {
  if (args.length === 0) return;
  throw wrongUsage("This takes no argument, where others could read a key.", "Type it when asked, or pipe it in.");
}

async function typedSecrets(labels: string[], hint: string): Promise<string[]> {
  // Without an output, nothing that is typed is shown.
  using keyboard = createInterface({ input: process.stdin, terminal: true });
  const secrets: string[] = [];
  for (const label of labels) {
    progress(`${oneLine(label)} (not shown as you type):`);
    // Ctrl-C and Ctrl-D reject the question.
    const secret = await keyboard.question("").catch(() => "");
    if (secret === "") throw new SlipwayError("stopped", "No secret was typed.", hint);
    secrets.push(secret);
  }
  return secrets;
}

/** One secret is all of standard input, less a final newline. Several take a line each. */
export async function readSecrets(labels: string[], hint: string): Promise<string[]> {
  if (labels.length === 0) return [];
  if (process.stdin.isTTY) return typedSecrets(labels, hint);
  const input = (await readText(process.stdin)).replace(/\r?\n$/, "");
  const secrets = labels.length === 1 ? [input] : input.split(/\r?\n/);
  if (secrets.length === labels.length && !secrets.includes("")) return secrets;
  throw wrongUsage(
    `Standard input must hold ${labels.length === 1 ? "the secret" : `one line for each of ${labels.length} secrets`}.`,
    hint,
  );
}

export async function readSecret(label: string): Promise<string> {
  const [secret = ""] = await readSecrets([label], `${label} is read from a pipe, a file or the keyboard.`);
  return secret;
}
