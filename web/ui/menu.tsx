import { Ellipsis, type LucideIcon } from "lucide-react";
import { type CSSProperties, type ReactNode, useId, useState } from "react";
import { Button } from "./button.tsx";

const GAP_PX = 4;

export type MenuItem = { label: string; icon: LucideIcon; refusal?: string | undefined; act(): void };

/** Beside the button, on the side that has more room. */
function placeAt(button: Element): CSSProperties {
  const { top, right, bottom } = button.getBoundingClientRect();
  const vertical = top < innerHeight / 2 ? { top: bottom + GAP_PX } : { bottom: innerHeight - top + GAP_PX };
  return { right: innerWidth - right, ...vertical };
}

/** Less common actions behind one button. The browser's popover closes on Escape and on a click elsewhere. */
export function Menu({ label, items, busy }: { label: string; items: MenuItem[]; busy?: boolean }): ReactNode {
  const id = useId();
  const [place, setPlace] = useState<CSSProperties>();
  return (
    <>
      <Button
        look="quiet"
        icon={Ellipsis}
        label={label}
        busy={busy}
        popoverTarget={id}
        onClick={(event) => setPlace(placeAt(event.currentTarget))}
      />
      <div
        id={id}
        popover="auto"
        style={place}
        className="inset-auto w-52 rounded-lg border border-edge bg-raised p-1 text-sm text-ink shadow-float"
      >
        {items.map(({ label: name, icon: Icon, refusal, act }) => (
          <button
            key={name}
            type="button"
            aria-disabled={refusal !== undefined}
            popoverTarget={refusal ? undefined : id}
            popoverTargetAction="hide"
            onClick={refusal ? undefined : act}
            className="flex min-h-control w-full items-center gap-2 rounded-md px-2 py-1 text-left not-aria-disabled:hover:bg-hover aria-disabled:cursor-default aria-disabled:text-soft"
          >
            <Icon className="text-soft" />
            <span>
              {name}
              {refusal && <span className="block text-xs">{refusal}</span>}
            </span>
          </button>
        ))}
      </div>
    </>
  );
}
