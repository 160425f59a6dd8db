import { ChevronDown, type LucideIcon } from "lucide-react";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useId } from "react";

const BOX =
  "typable block w-full min-w-0 rounded-md border border-edge bg-surface px-2.5 shadow-card focus-visible:-outline-offset-1";

/** Fields hold URLs, keys and code, which a phone must not correct. */
export const VERBATIM = { autoCapitalize: "off", autoComplete: "off", autoCorrect: "off", spellCheck: false } as const;

export function Input({ className = "", ...rest }: ComponentProps<"input">): ReactNode {
  return <input {...VERBATIM} className={`${BOX} h-8 touch:h-control ${className}`} {...rest} />;
}

export function CodeArea({ className = "", rows = 1, ...rest }: ComponentProps<"textarea">): ReactNode {
  return (
    <textarea
      {...VERBATIM}
      rows={rows}
      className={`${BOX} field-sizing-content max-h-96 resize-none py-1.5 font-mono text-xs touch:py-3 ${className}`}
      {...rest}
    />
  );
}

export function TextArea({ className = "", ...rest }: ComponentProps<"textarea">): ReactNode {
  return (
    <textarea className={`${BOX} field-sizing-content max-h-64 min-h-20 resize-none py-1.5 ${className}`} {...rest} />
  );
}

type FieldProps = Pick<
  ComponentProps<"input">,
  "className" | "inputMode" | "list" | "min" | "placeholder" | "required" | "type"
> & {
  label: string;
  hint?: string;
  /** Several lines of code, or of prose. */
  multiline?: "code" | "prose";
  onKeyDown?(event: KeyboardEvent): void;
  value: string;
  onValue(value: string): void;
};

export function Field({ label, hint, multiline, onValue, ...rest }: FieldProps): ReactNode {
  const Control = multiline ? { code: CodeArea, prose: TextArea }[multiline] : Input;
  const id = useId();
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <Control
        id={id}
        aria-describedby={hint ? `${id}-hint` : undefined}
        onChange={(event) => onValue(event.target.value)}
        {...rest}
      />
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-soft">
          {hint}
        </p>
      )}
    </div>
  );
}

/** The system's own menu, which suits every device, behind a quiet face. */
export function Select({ icon: Icon, ...rest }: ComponentProps<"select"> & { icon?: LucideIcon }): ReactNode {
  return (
    <span className="relative inline-flex min-w-0 items-center">
      {Icon && <Icon className="pointer-events-none absolute left-2 text-soft" />}
      <select
        className={`typable field-sizing-content h-control max-w-56 min-w-0 appearance-none truncate rounded-md pr-7 font-medium *:bg-raised hover:bg-hover ${Icon ? "pl-7.5" : "pl-2"}`}
        {...rest}
      />
      <ChevronDown className="pointer-events-none absolute right-2 size-3.5 text-soft" />
    </span>
  );
}
