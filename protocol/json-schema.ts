import { z } from "zod";

const Type = z.enum(["object", "array", "string", "number", "integer", "boolean", "null"]);

function compiles(pattern: string): boolean {
  try {
    return new RegExp(pattern, "u") instanceof RegExp;
  } catch {
    return false;
  }
}

const Bound = z.number().optional();

/** The keywords whose misuse would make validation fail, or pass everything. */
const Keywords = z.looseObject({
  type: z.union([Type, z.array(Type)], `must be one of ${Type.options.join(", ")}`).optional(),
  description: z.string().optional(),
  required: z.array(z.string()).optional(),
  enum: z.array(z.unknown()).min(1).optional(),
  pattern: z.string().refine(compiles, "is not a regular expression").optional(),
  $ref: z.string().startsWith("#", "must point into this schema").optional(),
  properties: z.record(z.string(), z.unknown()).optional(),
  $defs: z.record(z.string(), z.unknown()).optional(),
  definitions: z.record(z.string(), z.unknown()).optional(),
  allOf: z.array(z.unknown()).optional(),
  anyOf: z.array(z.unknown()).optional(),
  oneOf: z.array(z.unknown()).optional(),
  minimum: Bound,
  maximum: Bound,
  minLength: Bound,
  maxLength: Bound,
  minItems: Bound,
  maxItems: Bound,
});

type Fault = { path: PropertyKey[]; message: string };

const DEEPEST = 20;

function faultsOf(schema: unknown, path: PropertyKey[], whole: unknown): Fault[] {
  if (typeof schema === "boolean" || schema === undefined) return [];
  if (path.length > 2 * DEEPEST) return [{ path, message: `is nested more than ${DEEPEST} deep` }];
  const { data, error } = Keywords.safeParse(schema);
  if (!data) return error.issues.map((issue) => ({ path: [...path, ...issue.path], message: issue.message }));
  const target = data.$ref
    ?.split("/")
    .slice(1)
    .reduce((outer, name) => Object(outer)[name.replaceAll("~1", "/").replaceAll("~0", "~")], whole);
  if (data.$ref && target === undefined) return [{ path: [...path, "$ref"], message: "points to nothing" }];
  const single = ["items", "additionalProperties", "not"].flatMap((name) =>
    (name === "items" ? [data.items].flat() : [data[name]]).flatMap((inner) => faultsOf(inner, [...path, name], whole)),
  );
  const several = (["properties", "$defs", "definitions", "allOf", "anyOf", "oneOf"] as const).flatMap((name) =>
    Object.entries(data[name] ?? {}).flatMap(([key, inner]) => faultsOf(inner, [...path, name, key], whole)),
  );
  return [...single, ...several];
}

/** A JSON Schema of a tool's arguments. */
export const ArgumentSchema = z.record(z.string(), z.unknown()).superRefine((schema, context) => {
  const faults =
    schema.type === "object" ? faultsOf(schema, [], schema) : [{ path: ["type"], message: 'must be "object"' }];
  for (const fault of faults) context.addIssue({ code: "custom", ...fault });
});
