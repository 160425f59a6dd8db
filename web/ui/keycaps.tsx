import type { ReactNode } from "react";

export const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

const ARROWS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };
const CAPS: Record<string, string> = IS_APPLE
  ? { ...ARROWS, Mod: "⌘", Ctrl: "⌃", Alt: "⌥", Shift: "⇧" }
  : { ...ARROWS, Mod: "Ctrl" };

function capsOf(keys: string): string[] {
  return keys.split(/[+ ]/).map((key) => CAPS[key] ?? key);
}

/** A tooltip that names its shortcut. */
export function withKeys(title: string, keys: string): string {
  return `${title} (${capsOf(keys).join(keys.includes(" ") ? " " : IS_APPLE ? "" : "+")})`;
}

/** Draws keys such as `Mod+Shift+F` as this keyboard names them. */
export function Keycaps({ keys, className = "" }: { keys: string; className?: string }): ReactNode {
  return (
    <span className={`inline-flex shrink-0 gap-1 ${className}`}>
      {capsOf(keys).map((cap) => (
        <kbd
          key={cap}
          className="grid h-5 min-w-5 place-items-center rounded-sm border border-edge px-1 font-sans text-xs font-normal text-soft"
        >
          {cap}
        </kbd>
      ))}
    </span>
  );
}
