import { type ReactNode, useEffect } from "react";
import { CrashBoundary } from "../frame/crash-boundary.tsx";
import { deferred } from "../frame/deferred.tsx";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { isPlainKey } from "../ui/keys.ts";
import { Sheet } from "../ui/sheet.tsx";
import { dispatchKeys } from "./dispatcher.ts";
import { overlay, typed } from "./overlay.ts";

const Palette = deferred(
  () => import("./palette.tsx"),
  <input
    aria-label={t("Search and commands")}
    onChange={({ target }) => typed.set({ text: target.value, entered: false })}
    onKeyDown={(event) => isPlainKey(event, "Enter") && typed.set({ ...typed.get(), entered: true })}
    className="typable h-12 px-10 text-base outline-none"
  />,
);
const ShortcutSheet = deferred(() => import("./shortcut-sheet.tsx"));

function anticipatePalette({ key }: KeyboardEvent): void {
  if (key === "Control" || key === "Meta") Palette.preload();
}

/** The dialog opens before its code has come, so that keys meant for it cannot land in the composer. */
export function Overlays(): ReactNode {
  const shown = useStore(overlay);
  useEffect(dispatchKeys, []);
  useEffect(() => {
    addEventListener("keydown", anticipatePalette);
    return () => removeEventListener("keydown", anticipatePalette);
  }, []);
  if (!shown) return null;
  const label = shown === "shortcuts" ? t("Keyboard shortcuts") : t("Search and commands");
  return (
    <Sheet key={label} label={label} side="top" onClose={() => overlay.set(undefined)}>
      <CrashBoundary>{shown === "shortcuts" ? <ShortcutSheet /> : <Palette mode={shown} />}</CrashBoundary>
    </Sheet>
  );
}
