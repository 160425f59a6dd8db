import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

/** What a person should know before they go on. */
export function Caution({ children }: { children: ReactNode }): ReactNode {
  return (
    <div role="note" className="flex gap-2.5 rounded-lg border border-warn/25 bg-warn/5 p-3 text-left">
      <TriangleAlert className="mt-0.5 text-warn" />
      <p className="min-w-0 wrap-anywhere">{children}</p>
    </div>
  );
}
