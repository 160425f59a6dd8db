import { evaluate, parse, type ValueNode } from "@humanwhocodes/momoa";
import { isTable, type Table } from "../../protocol/config-values.ts";
import { messageOf } from "../../protocol/errors.ts";
import { ArgumentSchema } from "../../protocol/json-schema.ts";
import { wrongUsage } from "../flags.ts";

// `JSON.parse` often names no line, and never that of a field.

const HINT = "Correct it and try again; nothing was sent.";

function treeOf(text: string, subject: string): ValueNode {
  try {
    return parse(text).body;
  } catch (error) {
    const cause = messageOf(error).replace(/\.? \(\d+:\d+\)$/, "");
    throw wrongUsage(`${subject} is not JSON at line ${Object(error).line ?? 1}: ${cause}.`, HINT);
  }
}

/** The line of a field, or for a missing one that of what should hold it. */
function lineOf(node: ValueNode, [key, ...rest]: PropertyKey[]): number {
  const members = node.type === "Object" ? node.members : [];
  const inner =
    node.type === "Array"
      ? node.elements[Number(key)]
      : members.findLast(({ name }) => name.type === "String" && name.value === key);
  return inner ? lineOf(inner.value, rest) : node.loc.start.line;
}

export function readJsonObject(text: string, subject: string): Table {
  const value = evaluate(treeOf(text, subject));
  if (isTable(value)) return value;
  throw wrongUsage(`${subject} must be a JSON object.`, HINT);
}

export function readArgumentSchema(text: string): Table {
  const schema = readJsonObject(text, "The schema");
  const [fault] = ArgumentSchema.safeParse(schema).error?.issues ?? [];
  if (!fault) return schema;
  const line = lineOf(treeOf(text, "The schema"), fault.path);
  throw wrongUsage(`The schema is wrong at line ${line}, in ${fault.path.join(".")}: ${fault.message}.`, HINT);
}
