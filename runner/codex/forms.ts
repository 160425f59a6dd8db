import { z } from "zod";
import { type Field, FieldValue } from "../../protocol/requests.ts";

const Titled = z.array(z.object({ const: z.string(), title: z.string().optional() })).optional();
const Options = z.object({
  enum: z.array(z.string()).optional(),
  enumNames: z.array(z.string()).optional(),
  oneOf: Titled,
  anyOf: Titled,
});
const Bound = z.number().optional();

const Property = Options.extend({
  type: z.enum(["string", "number", "integer", "boolean", "array"]),
  title: z.string().optional(),
  description: z.string().optional(),
  default: FieldValue.optional().catch(undefined),
  items: Options.optional(),
  minimum: Bound,
  maximum: Bound,
  minLength: Bound,
  maxLength: Bound,
  minItems: Bound,
  maxItems: Bound,
});

const Form = z.object({
  properties: z.record(z.string(), Property).default({}),
  required: z.array(z.string()).default([]),
});

function optionsOf({ enum: values, enumNames, oneOf, anyOf }: z.infer<typeof Options>): Field["options"] {
  const titled = (oneOf ?? anyOf)?.map((option) => ({ value: option.const, label: option.title ?? option.const }));
  return titled ?? values?.map((value, index) => ({ value, label: enumNames?.[index] ?? value }));
}

/** The fields of an MCP form, which is a flat JSON Schema of primitives and lists of options. */
export function formFields(schema: unknown): Field[] {
  const { properties, required } = Form.parse(schema);
  return Object.entries(properties).map(([name, property]) => {
    const options = optionsOf(property.items ?? property);
    const types = {
      string: options ? "choice" : "text",
      array: "choices",
      number: "number",
      integer: "integer",
      boolean: "boolean",
    } as const;
    return {
      name,
      label: property.title ?? name,
      description: property.description,
      type: types[property.type],
      required: required.includes(name),
      options,
      default: property.default,
      minimum: property.minimum ?? property.minLength ?? property.minItems,
      maximum: property.maximum ?? property.maxLength ?? property.maxItems,
    };
  });
}
