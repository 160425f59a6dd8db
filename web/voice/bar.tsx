import type { ReactNode } from "react";
import { useStore } from "../sync/store.ts";
import { Meter } from "../ui/meter.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { type Status, StatusText } from "../ui/status.tsx";
import type { Microphone } from "./microphone.ts";

type BarProps = { label: string; status: Status; detail?: ReactNode; microphone?: Microphone; children: ReactNode };

function Level({ microphone }: { microphone: Microphone }): ReactNode {
  return <Meter used={useStore(microphone.level)} total={1} className="max-w-32 min-w-6 flex-1" />;
}

function Trouble({ microphone }: { microphone: Microphone }): ReactNode {
  return <ErrorNote error={useStore(microphone.trouble)} />;
}

/** Stands above the composer while voice is in use. `children` are its buttons. */
export function Bar({ label, status, detail, microphone, children }: BarProps): ReactNode {
  return (
    <section aria-label={label} className="flex shrink-0 flex-col gap-1.5">
      {microphone && <Trouble microphone={microphone} />}
      <div className="flex items-center gap-1.5 rounded-xl border bg-sunken p-1.5 pl-3">
        <div className="flex min-w-0 flex-1 items-center gap-2 whitespace-nowrap">
          <span role="status" className="flex font-medium">
            <StatusText {...status} />
          </span>
          <span className="truncate text-xs text-soft tabular-nums empty:hidden">{detail}</span>
          {microphone && <Level microphone={microphone} />}
        </div>
        {children}
      </div>
    </section>
  );
}
