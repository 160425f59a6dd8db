import type { ReactNode } from "react";

export function Figures({ figures }: { figures: { name: string; value: string }[] }): ReactNode {
  return (
    <dl className="grid grid-cols-3 gap-x-4 gap-y-2 @xl:grid-flow-col @xl:auto-cols-fr @xl:grid-cols-none">
      {figures.map(({ name, value }) => (
        <div key={name} className="min-w-0 wrap-anywhere @max-xl:nth-5:col-span-2">
          <dt className="text-xs text-soft">{name}</dt>
          <dd className="tabular-nums">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
