import vm from "node:vm";
import { validate } from "@cfworker/json-schema";

/** A schema's patterns are a tenant's code, and run on the thread that serves every task. */
const VALIDATES_MS = 500;

function firstFault(value: unknown, schema: Record<string, unknown>): string | undefined {
  // The validator marks the schema that it is given.
  const { errors } = validate(value, structuredClone(schema));
  // They run from the whole to its parts, and a part that is not allowed at all ends with a bare "false".
  const fault = errors.findLast(({ keyword }) => keyword !== "false") ?? errors[0];
  return fault && `${fault.instanceLocation}: ${fault.error}`;
}

/** Where `value` departs from a JSON Schema, if it does. Throws if the schema cannot be applied. */
export function schemaFault(value: unknown, schema: Record<string, unknown>): string | undefined {
  return vm.runInNewContext("find()", { find: () => firstFault(value, schema) }, { timeout: VALIDATES_MS });
}
