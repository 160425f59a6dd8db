import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleStop,
  FlaskConical,
  LoaderCircle,
} from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../language/text.ts";

export function Spinner({ className = "" }: { className?: string }): ReactNode {
  return (
    <LoaderCircle className={`in-data-typing:[animation-play-state:paused]! motion-safe:animate-spin ${className}`} />
  );
}

const ICONS = {
  pending: <CircleDashed className="text-soft" />,
  active: <Spinner className="text-accent" />,
  current: <CircleDot className="text-accent" />,
  attention: <CircleDot className="text-warn" />,
  paused: <CirclePause className="text-warn" />,
  good: <CircleCheck className="text-good" />,
  bad: <CircleAlert className="text-bad" />,
  stopped: <CircleStop className="text-soft" />,
};

/** How any state reads, be it a task's, a build's or a check's. */
export type Status = { tone: keyof typeof ICONS; label: string };

export function StatusIcon({ tone, label }: Status): ReactNode {
  return (
    <span role="img" aria-label={label} title={label} className="shrink-0">
      {ICONS[tone]}
    </span>
  );
}

export function StatusText({ tone, label }: Status): ReactNode {
  return (
    <span className="inline-flex min-w-0 items-center gap-1.5">
      {ICONS[tone]}
      <span>{label}</span>
    </span>
  );
}

export function Badge({ children }: { children: ReactNode }): ReactNode {
  return (
    <span className="inline-flex shrink-0 items-center gap-1 rounded-full border border-edge px-1.5 text-xs/4 font-normal whitespace-nowrap text-soft">
      {children}
    </span>
  );
}

const COUNT_TONES = { quiet: "bg-edge text-ink", accent: "bg-action text-on-action", warn: "bg-warn text-surface" };

export type CountProps = { count: number; tone?: keyof typeof COUNT_TONES; className?: string };

/** How many things wait behind a tab or a link. None shows nothing. */
export function Count({ count, tone = "quiet", className = "" }: CountProps): ReactNode {
  if (count === 0) return null;
  return (
    <span
      className={`grid h-4 min-w-4 shrink-0 place-items-center rounded-full px-1 text-2xs/4 font-semibold tabular-nums ${COUNT_TONES[tone]} ${className}`}
    >
      {count > 99 ? "99+" : count}
    </span>
  );
}

export function ScriptedBadge(): ReactNode {
  return (
    <Badge>
      <FlaskConical className="size-3" />
      {t("Scripted model")}
    </Badge>
  );
}

export function DiffStat({ additions, deletions }: { additions: number; deletions: number }): ReactNode {
  return (
    <span className="shrink-0 text-xs font-medium whitespace-nowrap tabular-nums">
      <span className="text-good">+{additions}</span> <span className="text-bad">−{deletions}</span>
    </span>
  );
}
