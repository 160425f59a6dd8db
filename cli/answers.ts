import { createInterface } from "node:readline/promises";
import { text as readText } from "node:stream/consumers";
import { SlipwayError } from "../protocol/errors.ts";
import type { Answer, Field, FieldValue } from "../protocol/requests.ts";
import { oneLine, progress } from "./terminal.ts";

export type AnswerFlags = { value?: [name: string, text: string][]; secret?: string[] };

const invalid = (message: string): SlipwayError =>
  new SlipwayError("invalid_request", message, "Correct the answer; the request is still open.");

function fieldNamed(fields: Field[], name: string): Field {
  const field = fields.find((candidate) => candidate.name === name);
  if (field) return field;
  const known = fields.length > 0 ? `; it has ${fields.map((other) => other.name).join(", ")}` : "";
  throw invalid(`This request has no field "${name}"${known}.`);
}

/** Only the type is settled here. The edge checks options and bounds. */
function typed({ name, type }: Field, texts: string[]): FieldValue {
  if (type === "choices") return texts.filter((text) => text !== "");
  const [text = "", ...others] = texts;
  if (others.length > 0) throw invalid(`"${name}" takes one value.`);
  switch (type) {
    case "text":
    case "choice":
      return text;
    case "secret":
      throw invalid(`"${name}" is a secret, which other users could read in a command line. Use --secret.`);
    case "number":
    case "integer":
      if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
      throw invalid(`"${name}" must be a number.`);
    case "boolean":
      if (text === "true" || text === "false") return text === "true";
      throw invalid(`"${name}" must be true or false.`);
  }
}

async function typedSecrets(fields: Field[]): Promise<string[]> {
  // Without an output, nothing that is typed is shown.
  using keyboard = createInterface({ input: process.stdin, terminal: true });
  const secrets: string[] = [];
  for (const { label } of fields) {
    progress(`${oneLine(label)} (not shown as you type):`);
    // Ctrl-C and Ctrl-D reject the question.
    const secret = await keyboard.question("").catch(() => "");
    if (secret === "") throw new SlipwayError("stopped", "No secret was typed.", "The request is still open.");
    secrets.push(secret);
  }
  return secrets;
}

/** One secret is all of standard input, less a final newline. Several take a line each. */
async function readSecrets(fields: Field[]): Promise<string[]> {
  if (fields.length === 0) return [];
  if (process.stdin.isTTY) return typedSecrets(fields);
  const input = (await readText(process.stdin)).replace(/\r?\n$/, "");
  const secrets = fields.length === 1 ? [input] : input.split(/\r?\n/);
  if (secrets.length === fields.length && !secrets.includes("")) return secrets;
  throw invalid(`Standard input must hold ${fields.length === 1 ? "the secret" : "one line for each --secret"}.`);
}

/** The values that the flags give, each of its field's type. */
export async function valuesFor(fields: Field[], { value = [], secret = [] }: AnswerFlags): Promise<Answer["values"]> {
  const given = [...Map.groupBy(value, ([name]) => name)].map(([name, pairs]): [string, FieldValue] => {
    const texts = pairs.map(([, text]) => text);
    return [name, typed(fieldNamed(fields, name), texts)];
  });
  const secretFields = secret.map((name) => fieldNamed(fields, name));
  const plain = secretFields.find(({ type }) => type !== "secret");
  if (plain) throw invalid(`"${plain.name}" is not a secret, and the history will show it. Use --value.`);
  const secrets = await readSecrets(secretFields);
  return Object.fromEntries([...given, ...secret.map((name, index): [string, string] => [name, secrets[index] ?? ""])]);
}
