import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { schemaFault } from "../schema-check.ts";

const SHOWN_CHARACTERS = 1000;

function refusal(cause: string, hint = "Send a message that asks for the answer again."): SlipwayError {
  return new SlipwayError("answer_invalid", cause.slice(0, SHOWN_CHARACTERS).toWellFormed(), hint);
}

function parse(answer: string | undefined): unknown {
  if (answer === undefined) throw refusal("The turn gave no answer, and its output schema asks for one.");
  try {
    return JSON.parse(answer);
  } catch {
    throw refusal("The final answer is not JSON, as its output schema asks.");
  }
}

/** Codex hands the schema to the model and takes whatever comes back. */
export function requireMatch(answer: string | undefined, schema: Record<string, unknown>): void {
  const value = parse(answer);
  let fault: string | undefined;
  try {
    fault = schemaFault(value, schema);
  } catch (error) {
    throw refusal(`The output schema could not be applied (${messageOf(error)}).`, "Correct or simplify the schema.");
  }
  if (fault) throw refusal(`The final answer does not match the output schema at ${fault}`);
}
