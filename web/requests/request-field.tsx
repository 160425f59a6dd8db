import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useState } from "react";
import type { FieldValue, Field as RequestField } from "../../protocol/requests.ts";
import { t } from "../language/text.ts";
import { Field, Input } from "../ui/field.tsx";

type FieldProps = {
  field: RequestField;
  value: FieldValue;
  onChange(value: FieldValue): void;
  onKeyDown(event: KeyboardEvent): void;
};

type OptionProps = ComponentProps<"input"> & { label: string; description?: string | undefined };

function Option({ label, description, ...input }: OptionProps): ReactNode {
  return (
    <label className="flex min-h-control cursor-pointer items-center gap-2.5 rounded-md border px-2.5 py-1 hover:bg-hover has-checked:border-accent/70">
      <input {...input} className="size-3.5 shrink-0 accent-action outline-offset-2" />
      <span className="min-w-0">
        {label} {description && <span className="ml-1 text-soft">{description}</span>}
      </span>
    </label>
  );
}

function titleOf({ label, required }: RequestField): string {
  return required ? label : t("{label} (optional)", { label });
}

function hintOf({ type, description, minimum, maximum }: RequestField): string {
  const isText = type === "text" || type === "secret";
  const least =
    minimum !== undefined && t(isText ? "At least {count} characters." : "At least {count}.", { count: minimum });
  const most =
    maximum !== undefined && t(isText ? "At most {count} characters." : "At most {count}.", { count: maximum });
  return [description, least, most].filter(Boolean).join(" ");
}

function Options({ field, value, onChange, onKeyDown }: FieldProps): ReactNode {
  const group = useId();
  const [ownWords, setOwnWords] = useState("");
  const several = field.type === "choices";
  const chosen = Array.isArray(value) ? value : [String(value)].filter(Boolean);

  function choose(option: string, checked: boolean): void {
    setOwnWords("");
    if (!several) onChange(option);
    else onChange(checked ? [...chosen, option] : chosen.filter((other) => other !== option));
  }

  return (
    <fieldset className="flex min-w-0 flex-col gap-1">
      <legend className="mb-1.5 font-medium">{titleOf(field)}</legend>
      {field.options?.map((option) => (
        <Option
          key={option.value}
          {...option}
          type={several ? "checkbox" : "radio"}
          name={group}
          checked={ownWords === "" && chosen.includes(option.value)}
          onChange={(event) => choose(option.value, event.target.checked)}
        />
      ))}
      {field.allowsOther && (
        <Input
          aria-label={t("{question}: your own answer", { question: field.label })}
          placeholder={t("Your own answer")}
          value={ownWords}
          onChange={({ target }) => {
            setOwnWords(target.value);
            onChange(target.value);
          }}
          onKeyDown={onKeyDown}
        />
      )}
      <p className="text-xs text-soft empty:hidden">{hintOf(field)}</p>
    </fieldset>
  );
}

export function RequestFieldView(props: FieldProps): ReactNode {
  const { field, value, onChange, onKeyDown } = props;
  if (field.type === "choice" || field.type === "choices") return <Options {...props} />;
  if (field.type === "boolean") {
    return (
      <Option
        type="checkbox"
        label={field.label}
        description={field.description}
        checked={value === true}
        onChange={(event) => onChange(event.target.checked)}
      />
    );
  }
  // A phone's number pad has no minus sign.
  const numeric = field.type !== "text" && field.type !== "secret" && (field.minimum ?? -1) >= 0;
  return (
    <Field
      label={titleOf(field)}
      hint={hintOf(field)}
      type={field.type === "secret" ? "password" : "text"}
      inputMode={numeric ? "decimal" : "text"}
      value={String(value)}
      onValue={onChange}
      onKeyDown={onKeyDown}
    />
  );
}
