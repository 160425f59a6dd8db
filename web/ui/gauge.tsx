import type { ReactNode } from "react";
import { Meter } from "./meter.tsx";

type GaugeProps = { name: string; figure: string; share: number; children: ReactNode };

/** How much of an allowance is used. The children are a remark below the bar. */
export function Gauge({ name, figure, share, children }: GaugeProps): ReactNode {
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <p className="flex flex-wrap justify-between gap-x-3">
        <span className="font-medium">{name}</span> <span className="tabular-nums">{figure}</span>
      </p>
      <Meter used={share} total={1} />
      <p className="flex text-xs text-soft empty:hidden">{children}</p>
    </div>
  );
}
