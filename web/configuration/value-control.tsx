import { type ReactNode, useState } from "react";
import type { ConfigKey } from "../../protocol/config-values.ts";
import { readTomlValue, tomlValue } from "../../protocol/toml-editing.ts";
import { t } from "../language/text.ts";
import { CodeArea, Select } from "../ui/field.tsx";

export type Choice = { value: unknown; name: string };

type ControlProps = {
  label: string;
  value: unknown;
  refusal: string | undefined;
  /** Undefined takes the key out. */
  onValue(value: unknown): void;
};

export const shown = (value: unknown): string => (value === undefined ? "" : tomlValue(value));

export function ChoiceControl({
  label,
  value,
  refusal,
  onValue,
  choices,
}: ControlProps & { choices: Choice[] }): ReactNode {
  const isListed = value === undefined || choices.some((choice) => choice.value === value);
  const options = [
    { value: undefined, name: t("Not set") },
    ...choices,
    ...(isListed ? [] : [{ value, name: shown(value) }]),
  ];
  return (
    <span
      className={`flex max-w-full rounded-md border border-edge shadow-card ${value === undefined ? "text-soft" : ""}`}
    >
      <Select
        aria-label={label}
        title={refusal}
        disabled={refusal !== undefined}
        value={shown(value)}
        onChange={(event) => onValue(options[event.target.selectedIndex]?.value)}
      >
        {options.map((option) => (
          <option key={shown(option.value)} value={shown(option.value)}>
            {option.name}
          </option>
        ))}
      </Select>
    </span>
  );
}

type Notation = {
  placeholder: string;
  /** Undefined for a value of another type. */
  write(value: unknown): string | undefined;
  /** Undefined for a text that means no such value. */
  read(text: string): unknown;
  fault: string;
};

const TOML: Notation = {
  placeholder: t("A TOML value"),
  write: shown,
  read(text) {
    try {
      return readTomlValue(text);
    } catch {
      return undefined;
    }
  },
  fault: t("Write a TOML value, such as true, 3, [1, 2] or a text in quotes."),
};

const NOTATIONS: Partial<Record<ConfigKey["type"], Notation>> = {
  string: {
    ...TOML,
    placeholder: t("Not set"),
    write: (value) => (typeof value === "string" ? value : undefined),
    read: (text) => text,
  },
  integer: {
    placeholder: t("A whole number"),
    write: (value) => (Number.isInteger(value) ? String(value) : undefined),
    read: (text) => (/^-?\d{1,15}$/.test(text.trim()) ? Number(text) : undefined),
    fault: t("Write a whole number."),
  },
  list: {
    ...TOML,
    placeholder: t("One on each line"),
    write: (value) =>
      Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === "string")
        ? value.join("\n")
        : undefined,
    read: (text) => (text.startsWith("[") ? TOML.read(text) : text.split("\n").filter((line) => line.trim())),
  },
};

/** What does not parse stays in the field, and makes the form around it invalid. */
export function TextControl({
  label,
  value,
  refusal,
  onValue,
  type,
}: ControlProps & Pick<ConfigKey, "type">): ReactNode {
  const [typed, setTyped] = useState<{ text: string; over: string; isFaulty: boolean }>();
  const own = NOTATIONS[type] ?? TOML;
  const notation = value === undefined || type === "list" || own.write(value) !== undefined ? own : TOML;
  // The value may have changed from elsewhere since.
  const current = typed?.over === shown(value) ? typed : undefined;
  const fault = current?.isFaulty ? notation.fault : "";

  function change(text: string): void {
    const next = text === "" ? undefined : notation.read(text);
    const isFaulty = text !== "" && next === undefined;
    setTyped({ text, over: shown(isFaulty ? value : next), isFaulty });
    if (!isFaulty) onValue(next);
  }

  return (
    <div className="w-full @xl:w-56">
      <CodeArea
        ref={(field) => field?.setCustomValidity(fault)}
        aria-label={label}
        aria-invalid={fault !== ""}
        title={refusal}
        readOnly={refusal !== undefined}
        placeholder={notation.placeholder}
        className="placeholder:font-sans"
        value={current?.text ?? notation.write(value) ?? shown(value)}
        onChange={(event) => change(event.target.value)}
      />
      {fault && <p className="mt-1 text-xs text-bad">{fault}</p>}
    </div>
  );
}
