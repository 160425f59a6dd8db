import { SlipwayError } from "../protocol/errors.ts";
import type { Answer, Field, FieldValue } from "../protocol/requests.ts";
import { readSecrets } from "./secret-input.ts";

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

/** The values that the flags give, each of its field's type. */
export async function valuesFor(fields: Field[], { value = [], secret = [] }: AnswerFlags): Promise<Answer["values"]> {
  const given = [...Map.groupBy(value, ([name]) => name)].map(([name, pairs]): [string, FieldValue] => {
    const texts = pairs.map(([, text]) => text);
    return [name, typed(fieldNamed(fields, name), texts)];
  });
  const secretFields = secret.map((name) => fieldNamed(fields, name));
  const plain = secretFields.find(({ type }) => type !== "secret");
  if (plain) throw invalid(`"${plain.name}" is not a secret, and the history will show it. Use --value.`);
  const secrets = await readSecrets(
    secretFields.map(({ label }) => label),
    "The request is still open.",
  );
  return Object.fromEntries([...given, ...secret.map((name, index): [string, string] => [name, secrets[index] ?? ""])]);
}
