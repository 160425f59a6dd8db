import { type ReactNode, useState } from "react";
import { t } from "../language/text.ts";
import { Input } from "./field.tsx";

/** As YYYY-MM-DD, in UTC. */
export type Days = { from: string; to: string };

type DayProps = { label: string; value: string; onValue(value: string): void };

/** Reports only whole dates: a year that is being typed passes through 0002 and 0020. */
function DayInput({ label, value, onValue }: DayProps): ReactNode {
  const [unfinished, setUnfinished] = useState<string>();
  return (
    <Input
      type="date"
      aria-label={label}
      title={label}
      min="2000-01-01"
      max="9999-12-31"
      className="tabular-nums sm:w-34"
      value={unfinished ?? value}
      onChange={({ target }) => {
        setUnfinished(target.validity.valid ? undefined : target.value);
        if (target.validity.valid) onValue(target.value);
      }}
      onBlur={() => setUnfinished(undefined)}
    />
  );
}

export function DayRange({ from, to, onChange }: Days & { onChange(days: Days): void }): ReactNode {
  return (
    <div className="flex items-center gap-1.5 max-sm:w-full">
      <DayInput label={t("First day (UTC)")} value={from} onValue={(day) => onChange({ from: day, to })} />
      <span aria-hidden className="text-soft">
        –
      </span>
      <DayInput label={t("Last day (UTC)")} value={to} onValue={(day) => onChange({ from, to: day })} />
    </div>
  );
}
