import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Select } from "./field.tsx";

type FilterSelectProps = {
  label: string;
  icon: LucideIcon;
  /** The name of the empty value. */
  any: string;
  options: [value: string, name: string][];
  value: string;
  onValue(value: string): void;
};

/** A filter of a list, which stands out while it is set. */
export function FilterSelect({ label, icon, any, options, value, onValue }: FilterSelectProps): ReactNode {
  // An address can name what has since been deleted.
  const isUnknown = value !== "" && !options.some(([known]) => known === value);
  return (
    <span className={`flex max-w-full rounded-md ${value ? "bg-selected" : "text-soft"}`}>
      <Select aria-label={label} icon={icon} value={value} onChange={(event) => onValue(event.target.value)}>
        <option value="">{any}</option>
        {options.map(([option, name]) => (
          <option key={option} value={option}>
            {name}
          </option>
        ))}
        {isUnknown && <option>{value}</option>}
      </Select>
    </span>
  );
}
