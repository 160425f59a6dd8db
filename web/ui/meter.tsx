import type { ReactNode } from "react";

/** A picture of figures that are also written beside it. */
export function Meter({ used, total, className = "" }: { used: number; total: number; className?: string }): ReactNode {
  const share = Math.min(1, used / total);
  return (
    <span aria-hidden className={`block h-1 overflow-hidden rounded-full bg-selected ${className}`}>
      <span className={`block h-full ${share < 0.9 ? "bg-accent" : "bg-warn"}`} style={{ width: `${share * 100}%` }} />
    </span>
  );
}
