import { type ComponentProps, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { t } from "../language/text.ts";
import { Input } from "../ui/field.tsx";
import { type Measure, readAmount, writeAmount } from "./amounts.ts";

type CheckedProps = Pick<ComponentProps<"input">, "placeholder" | "className" | "inputMode" | "autoFocus"> & {
  label: string;
  value: string;
  onValue(value: string): void;
};

/**
 * A cell of a grid, which keeps its form from being sent while it has a fault. The fault is told below the whole
 * row, once the field is left or the form is tried.
 */
export function CheckedField(props: CheckedProps & { fault: string | undefined }): ReactNode {
  const { label, fault, onValue, className = "", ...input } = props;
  const id = useId();
  const ref = useRef<HTMLInputElement>(null);
  const [isJudged, setJudged] = useState(false);
  useEffect(() => ref.current?.setCustomValidity(fault ?? ""), [fault]);
  const isFaulty = isJudged && fault !== undefined;
  return (
    <>
      <label htmlFor={id} className={`flex min-w-0 flex-col justify-end gap-1 ${className}`}>
        <span className="text-xs text-soft">{label}</span>
        <Input
          {...input}
          ref={ref}
          id={id}
          aria-invalid={isFaulty}
          aria-describedby={isFaulty ? `${id}-fault` : undefined}
          className="tabular-nums aria-invalid:border-bad"
          onChange={({ target }) => {
            setJudged(isFaulty);
            onValue(target.value);
          }}
          onBlur={({ target }) => setJudged(isJudged || target.value !== "")}
          onInvalid={(event) => {
            event.preventDefault();
            setJudged(true);
            event.currentTarget.form?.querySelector<HTMLElement>("input:invalid")?.focus();
          }}
        />
      </label>
      {isFaulty && (
        <p id={`${id}-fault`} role="alert" className="order-last col-span-full text-xs text-bad wrap-anywhere">
          {fault}
        </p>
      )}
    </>
  );
}

const EXAMPLES: Record<Measure, string> = { dollars: "$1,500", price: "$2.50", tokens: "2M", turns: "3" };

export function faultOf(typed: string, measure: Measure): string | undefined {
  const text = typed.trim();
  const reading = readAmount(text, measure);
  if ("value" in reading) return undefined;
  const write = (value: number): string => writeAmount(value, measure);
  switch (reading.fault) {
    case "unreadable":
      return t("“{text}” cannot be read as an amount. Write it like {example}.", { text, example: EXAMPLES[measure] });
    case "fraction":
      return t("“{text}” is not a whole number.", { text });
    case "range":
      return t("“{text}” is not between {least} and {most}.", {
        text,
        least: write(reading.least),
        most: write(reading.most),
      });
    case "ambiguous": {
      const [one, other] = reading.readings;
      return t("“{text}” could mean {one} or {other}. Write the one that you mean.", {
        text,
        one: write(one),
        other: write(other),
      });
    }
  }
}
