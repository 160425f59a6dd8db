import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import type { Screen } from "./screen.ts";

const KEY = "flex-1 px-0! font-mono text-xs aria-pressed:bg-action aria-pressed:text-on-action!";

const ARROW_KEYS = [
  { arrow: "left", icon: ArrowLeft, label: t("Left arrow") },
  { arrow: "down", icon: ArrowDown, label: t("Down arrow") },
  { arrow: "up", icon: ArrowUp, label: t("Up arrow") },
  { arrow: "right", icon: ArrowRight, label: t("Right arrow") },
] as const;

/** The keys that a phone's keyboard lacks. */
export function KeyRow({ screen }: { screen: Screen }): ReactNode {
  const holdsControl = useStore(screen.holdsControl);

  function toggleControl(): void {
    screen.holdsControl.set(!holdsControl);
    screen.focus();
  }

  return (
    <fieldset
      aria-label={t("Terminal keys")}
      className="flex min-w-0 shrink-0 border-t bg-sunken px-1"
      // A key must not take the focus, or the keyboard would close.
      onMouseDown={(event) => event.preventDefault()}
    >
      <Button look="quiet" className={KEY} onClick={() => screen.type("\x1b")}>
        Esc
      </Button>
      <Button look="quiet" className={KEY} onClick={() => screen.type("\t")}>
        Tab
      </Button>
      <Button look="quiet" className={KEY} aria-pressed={holdsControl} onClick={toggleControl}>
        Ctrl
      </Button>
      {ARROW_KEYS.map(({ arrow, ...face }) => (
        <Button key={arrow} look="quiet" className={KEY} {...face} onClick={() => screen.typeArrow(arrow)} />
      ))}
    </fieldset>
  );
}
