import type { Schema } from "../reference/shapes.ts";

/** References can loop, or double at every level. */
const DEEPEST = 8;
const MOST_PARTS = 2000;

const isText = (value: unknown): value is string => typeof value === "string";
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const numberOf = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);

export const recordOf = (value: unknown): Record<string, unknown> =>
  typeof value === "object" && value !== null ? { ...value } : {};

/** A server's schema, which may be anything, with its references followed and only its well-formed keywords. */
export function readSchema(whole: unknown): Schema {
  let parts = 0;

  function target(reference: unknown): unknown {
    if (!isText(reference) || !reference.startsWith("#")) return undefined;
    const names = reference.split("/").slice(1);
    return names.reduce((outer, name) => recordOf(outer)[name.replaceAll("~1", "/").replaceAll("~0", "~")], whole);
  }

  function read(given: unknown, depth: number): Schema {
    if (depth > DEEPEST || ++parts > MOST_PARTS) return {};
    const own = { ...recordOf(target(recordOf(given).$ref)), ...recordOf(given) };
    const inner = (part: unknown): Schema => read(part, depth + 1);
    const types = [own.type].flat().filter(isText);
    const values = "const" in own ? [own.const] : listOf(own.enum);
    const forms = listOf(own.anyOf ?? own.oneOf).map(inner);
    const properties = Object.entries(recordOf(own.properties)).map(([name, part]) => [name, inner(part)]);
    return {
      type: types.length > 0 ? types : undefined,
      // Sentences about its default and its bounds follow it.
      description: isText(own.description) ? own.description.replace(/[\w)]$/, "$&.") : undefined,
      enum: values.length > 0 ? values : undefined,
      default: own.default,
      properties: Object.fromEntries(properties),
      required: listOf(own.required).filter(isText),
      items: own.items ? inner(own.items) : undefined,
      anyOf: forms.length > 0 ? forms : undefined,
      minimum: numberOf(own.minimum),
      maximum: numberOf(own.maximum),
      maxLength: numberOf(own.maxLength),
      maxItems: numberOf(own.maxItems),
    };
  }

  return read(whole, 0);
}
