import fs from "node:fs";
import path from "node:path";
import { text as readText } from "node:stream/consumers";
import { problemOf, SlipwayError } from "../../protocol/errors.ts";
import { stateDirectory } from "../installs.ts";

/** Says where the prompt is now: in a private file or, if none can be written, in the message itself. */
function rescue(prompt: string): string {
  const file = path.join(stateDirectory(), "prompts", `${Date.now()}-${process.pid}.txt`);
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(file, prompt, { mode: 0o600 });
    return `Your prompt is saved in ${file}`;
  } catch {
    return `Your prompt was:\n${prompt}`;
  }
}

export const PROMPT_ARGUMENT = ["[prompt]", "what to do; without it, or as -, standard input"] as const;

/** Hands `send` the argument, or else standard input. That cannot be read twice, so it is kept if sending fails. */
export async function withPrompt<Sent>(
  argument: string | undefined,
  send: (prompt: string) => Promise<Sent>,
): Promise<Sent> {
  const isPiped = argument === "-" || (argument === undefined && !process.stdin.isTTY);
  const prompt = isPiped ? await readText(process.stdin) : argument;
  if (!prompt?.trim()) {
    throw new SlipwayError("invalid_request", "The prompt is empty.", "Give it as an argument or on standard input.");
  }
  try {
    return await send(prompt);
  } catch (error) {
    if (!isPiped) throw error;
    const problem = problemOf(error);
    throw SlipwayError.from({ ...problem, hint: `${problem.hint}\n${rescue(prompt)}` });
  }
}
