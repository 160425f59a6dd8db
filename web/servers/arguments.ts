import { SlipwayError } from "../../protocol/errors.ts";
import { t } from "../language/text.ts";
import type { Schema } from "../reference/shapes.ts";
import { recordOf } from "./schema.ts";

/** The control that suits a schema. */
export type Control = Pick<Schema, "description" | "default" | "minimum" | "maximum"> &
  (
    | { kind: "text" | "number" | "integer" | "boolean" | "json" }
    | { kind: "choice"; options: unknown[] }
    | { kind: "list"; item: Control }
    | { kind: "group"; members: Member[] }
  );

export type Member = { name: string; control: Control; isRequired: boolean };

/** What a control holds. One with a single value has it as `text`: a choice and a checkbox as JSON. */
export type Entry = { text?: string; parts?: Entry[] };

export function membersIn({ properties = {}, required = [] }: Schema): Member[] {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    control: controlOf(schema),
    isRequired: required.includes(name),
  }));
}

function controlOf(schema: Schema): Control {
  const { description, default: given, minimum, maximum } = schema;
  const facts = { description, default: given ?? undefined, minimum, maximum };
  const forms = schema.anyOf?.filter(({ type }) => String(type) !== "null") ?? [];
  const options = schema.enum ?? (forms.every((form) => form.enum) ? forms.flatMap((form) => form.enum) : []);
  if (options.length > 0) return { ...facts, kind: "choice", options };
  const [form, otherForm] = forms;
  if (form && !otherForm)
    return controlOf({ ...form, description: description ?? form.description, default: given ?? form.default });

  const kind = [schema.type ?? []]
    .flat()
    .filter((type) => type !== "null")
    .join();
  if (kind === "string") return { ...facts, kind: "text" };
  if (kind === "number" || kind === "integer" || kind === "boolean") return { ...facts, kind };
  if (kind === "array" && schema.items) return { ...facts, kind: "list", item: controlOf(schema.items) };
  const members = membersIn(schema);
  return members.length > 0 ? { ...facts, kind: "group", members } : { ...facts, kind: "json" };
}

/** A form starts from the schema's defaults. */
export function entryOf(control: Control, value: unknown = control.default): Entry {
  if (control.kind === "group")
    return { parts: control.members.map((member) => entryOf(member.control, recordOf(value)[member.name])) };
  if (control.kind === "list")
    return { parts: Array.isArray(value) ? value.map((item) => entryOf(control.item, item)) : [] };
  if (value === undefined) return {};
  return { text: control.kind === "text" ? String(value) : JSON.stringify(value) };
}

function refuse(message: string): never {
  throw new SlipwayError("invalid_request", message, t("The tool has not been called."));
}

function numberIn(text: string, { kind, minimum, maximum }: Control, name: string): number {
  const value = Number(text);
  if (!Number.isFinite(value)) refuse(t("{name} must be a number.", { name }));
  if (kind === "integer" && !Number.isInteger(value)) refuse(t("{name} must be a whole number.", { name }));
  if (minimum !== undefined && value < minimum) refuse(t("{name} must be at least {minimum}.", { name, minimum }));
  if (maximum !== undefined && value > maximum) refuse(t("{name} must be at most {maximum}.", { name, maximum }));
  return value;
}

function jsonIn(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return refuse(t("{name} must be JSON.", { name }));
  }
}

const isUntouched = (control: Control, entry: Entry): boolean =>
  JSON.stringify(entry) === JSON.stringify(entryOf(control));

/** Undefined for what is optional and was left empty. */
function valueIn(control: Control, entry: Entry, name: string, isRequired: boolean): unknown {
  const { text = "", parts = [] } = entry;
  if (control.kind === "group") {
    if (!isRequired && isUntouched(control, entry)) return control.default;
    return argumentsIn(control.members, parts, `${name} › `);
  }
  if (control.kind === "list") {
    const items = parts.map((part, index) => valueIn(control.item, part, `${name} ${index + 1}`, true));
    return items.length > 0 || isRequired ? items : undefined;
  }
  if ((control.kind === "text" ? text : text.trim()) === "") {
    if (!isRequired) return undefined;
    return control.kind === "boolean" ? false : refuse(t("{name} needs a value.", { name }));
  }
  if (control.kind === "text") return text;
  return control.kind === "number" || control.kind === "integer" ? numberIn(text, control, name) : jsonIn(text, name);
}

/** Throws a sentence that names the first faulty field. */
export function argumentsIn(members: Member[], entries: Entry[], prefix = ""): Record<string, unknown> {
  const values = members.map(({ name, control, isRequired }, index) => [
    name,
    valueIn(control, entries[index] ?? {}, prefix + name, isRequired),
  ]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}
