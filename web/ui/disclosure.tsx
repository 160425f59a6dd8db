import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { useKept } from "./kept.ts";

export function Chevron({ open }: { open: boolean }): ReactNode {
  return <ChevronRight className={`size-3.5 text-soft transition-transform ${open ? "rotate-90" : ""}`} />;
}

const LINE = "flex min-h-control w-full min-w-0 items-center gap-2 rounded-md text-left text-soft";

type ToggleProps = { open: boolean; onToggle(open: boolean): void; className?: string; children: ReactNode };

export function ToggleLine({ open, onToggle, className = "", children }: ToggleProps): ReactNode {
  return (
    <button
      type="button"
      aria-expanded={open}
      className={`${LINE} hover:text-ink ${className}`}
      onClick={() => onToggle(!open)}
    >
      {children}
      <Chevron open={open} />
    </button>
  );
}

type DisclosureProps = {
  summary: ReactNode;
  /** Rendered only while open. Without any, the line is plain text. */
  children?: ReactNode;
  initiallyOpen?: boolean;
  className?: string;
};

/** One quiet line that expands. */
export function Disclosure({ summary, children, initiallyOpen = false, className = "" }: DisclosureProps): ReactNode {
  const [open, setOpen] = useKept("open", initiallyOpen);
  if (!children) return <div className={`${LINE} ${className}`}>{summary}</div>;
  return (
    <div className="min-w-0">
      <ToggleLine open={open} onToggle={setOpen} className={className}>
        {summary}
      </ToggleLine>
      {open && children}
    </div>
  );
}
