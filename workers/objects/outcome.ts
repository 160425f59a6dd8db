import { type Problem, problemOf, SlipwayError } from "../../protocol/errors.ts";

/** An error loses its code on the way out of an object, so refusals travel as values. */
export type Outcome<Value> = { ok: true; value: Value } | { ok: false; problem: Problem };

function refusal(error: unknown): Outcome<never> {
  if (error instanceof SlipwayError) return { ok: false, problem: problemOf(error) };
  throw error;
}

export function attempt<Value>(action: () => Value): Outcome<Value> {
  try {
    return { ok: true, value: action() };
  } catch (error) {
    return refusal(error);
  }
}

export function outcomeOf<Value>(promise: Promise<Value>): Promise<Outcome<Value>> {
  return promise.then((value) => ({ ok: true, value }), refusal);
}

export function unwrap<Value>(outcome: Outcome<Value>): Value {
  if (!outcome.ok) throw SlipwayError.from(outcome.problem);
  return outcome.value;
}
