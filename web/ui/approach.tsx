import { type ReactNode, useEffect, useEffectEvent } from "react";
import { useInView } from "./use-in-view.ts";

/** Stands at the end of a list, and tells once when the reader comes within a screen of it. A new key arms it again. */
export function Approach({ onNear }: { onNear(): void }): ReactNode {
  const [ref, isNear] = useInView();
  const tell = useEffectEvent(onNear);
  useEffect(() => {
    if (isNear) tell();
  }, [isNear]);
  return (
    <div className="relative">
      <div ref={ref} className="pointer-events-none absolute bottom-0 h-screen w-px" />
    </div>
  );
}
