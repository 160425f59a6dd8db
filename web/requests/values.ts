import type { Answer, Field, FieldValue } from "../../protocol/requests.ts";
import { t } from "../language/text.ts";

export type Values = Answer["values"];

/** An untouched field starts from the asker's default. Nothing else is ever chosen for a person. */
export function currentValue(field: Field, entered: ReadonlyMap<string, FieldValue>): FieldValue {
  return entered.get(field.name) ?? field.default ?? (field.type === "boolean" ? false : "");
}

/** What was typed, in the field's type. Text that is no number goes as it is, and the edge says what is wrong. */
function typed({ type, required }: Field, value: FieldValue): FieldValue {
  if (Array.isArray(value)) return value.length === 0 && !required ? "" : value;
  if (typeof value !== "string" || (type !== "number" && type !== "integer")) return value;
  if (value.trim() === "") return "";
  return Number.isFinite(Number(value)) ? Number(value) : value;
}

export function answerValues(fields: Field[], entered: ReadonlyMap<string, FieldValue>): Values {
  return Object.fromEntries(fields.map((field) => [field.name, typed(field, currentValue(field, entered))]));
}

/** Each given answer beside its question, in the words that the person saw. */
export function answersInWords(fields: Field[], values: Values): { name: string; label: string; answer: string }[] {
  return fields.flatMap(({ name, label, options }) => {
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    if (value === undefined) return [];
    const words = [value].flat().map((part) => {
      if (typeof part === "boolean") return part ? t("Yes") : t("No");
      return options?.find((option) => option.value === part)?.label ?? String(part);
    });
    return [{ name, label, answer: words.join(", ") }];
  });
}
