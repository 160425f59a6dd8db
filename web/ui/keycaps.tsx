import { Fragment, type ReactNode } from "react";
import { t } from "../language/text.ts";

export const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

const ARROWS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };
const CAPS: Record<string, string> = IS_APPLE
  ? { ...ARROWS, Mod: "⌘", Ctrl: "⌃", Alt: "⌥", Shift: "⇧" }
  : { ...ARROWS, Mod: "Ctrl" };

function capsOf(chord: string): string[] {
  return chord.split("+").map((key) => CAPS[key] ?? key);
}

/** A tooltip that names its shortcut. */
export function withKeys(title: string, keys: string): string {
  const chords = keys.split(" ").map((chord) => capsOf(chord).join(IS_APPLE ? "" : "+"));
  return `${title} (${chords.join(` ${t("then @keys")} `)})`;
}

/** Draws keys such as `Mod+Shift+F` or `G I` as this keyboard names them. */
export function Keycaps({ keys, className = "" }: { keys: string; className?: string }): ReactNode {
  return (
    <span className={`inline-flex shrink-0 items-center gap-1 text-xs font-normal text-soft ${className}`}>
      {keys.split(" ").map((chord, index) => (
        <Fragment key={chord}>
          {index > 0 && t("then @keys")}
          {capsOf(chord).map((cap) => (
            <kbd key={cap} className="grid h-5 min-w-5 place-items-center rounded-sm border border-edge px-1 font-sans">
              {cap}
            </kbd>
          ))}
        </Fragment>
      ))}
    </span>
  );
}
