import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

export function Chevron({ open }: { open: boolean }): ReactNode {
  return <ChevronRight className={`size-3.5 text-soft transition-transform ${open ? "rotate-90" : ""}`} />;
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
  const [open, setOpen] = useState(initiallyOpen);
  const line = `flex min-h-control w-full min-w-0 items-center gap-2 rounded-md text-left text-soft ${className}`;
  if (!children) return <div className={line}>{summary}</div>;
  return (
    <div className="min-w-0">
      <button type="button" aria-expanded={open} className={`${line} hover:text-ink`} onClick={() => setOpen(!open)}>
        {summary}
        <Chevron open={open} />
      </button>
      {open && children}
    </div>
  );
}
