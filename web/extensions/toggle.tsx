import type { ReactNode } from "react";
import { Track } from "../ui/switch.tsx";

export type ToggleProps = {
  label: string;
  checked: boolean;
  busy: boolean;
  refusal: string | undefined;
  onToggle(): void;
};

/** A row's switch, which the row names. */
export function Toggle({ label, checked, busy, refusal, onToggle }: ToggleProps): ReactNode {
  const isHeld = busy || refusal !== undefined;
  return (
    <button
      type="button"
      role="switch"
      aria-label={label}
      aria-checked={checked}
      aria-busy={busy}
      aria-disabled={refusal !== undefined || undefined}
      title={refusal}
      onClick={() => isHeld || onToggle()}
      className="grid h-control min-w-control shrink-0 place-items-center rounded-md px-1 aria-disabled:cursor-default"
    >
      <Track checked={checked} isHeld={isHeld} />
    </button>
  );
}
