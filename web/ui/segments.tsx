import { type ReactNode, useId } from "react";

type SegmentsProps<Value> = {
  label: string;
  options: [value: Value, name: ReactNode][];
  value: Value;
  onValue(value: NoInfer<Value>): void;
  className?: string;
};

/** A choice among a few options, all of them in sight. */
export function Segments<Value extends string>(props: SegmentsProps<Value>): ReactNode {
  const { label, options, value, onValue, className = "" } = props;
  const group = useId();
  return (
    <fieldset aria-label={label} className={`flex min-w-0 rounded-lg bg-selected p-0.5 ${className}`}>
      {options.map(([option, name]) => (
        <label
          key={option}
          className="relative grid min-h-control flex-auto place-items-center rounded-md px-3 text-center leading-4 font-medium text-soft has-checked:bg-raised has-checked:text-ink has-checked:shadow-card"
        >
          <input
            type="radio"
            name={group}
            checked={option === value}
            onChange={() => onValue(option)}
            className="absolute inset-0 cursor-pointer appearance-none rounded-md"
          />
          {name}
        </label>
      ))}
    </fieldset>
  );
}
