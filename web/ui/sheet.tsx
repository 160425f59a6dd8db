import type { ReactNode } from "react";

const SIDES = {
  left: "mr-auto h-full overflow-hidden max-h-full w-80 max-w-[86vw] bg-canvas [--slide-from:-100%_0]",
  bottom:
    "mt-auto h-full overflow-hidden max-h-[calc(100%-0.75rem)] w-full max-w-none rounded-t-xl bg-surface [--slide-from:0_30%]",
  // High enough to stay clear of a phone's keyboard.
  centre:
    "mx-auto mt-4 w-md rounded-xl border border-edge bg-raised text-sm shadow-float [--slide-from:0_0.5rem] md:mt-[18vh]",
};

type SheetProps = { label: string; side: keyof typeof SIDES; onClose(): void; children: ReactNode };

/** Closing the dialog before it goes hands the focus back to what opened it. */
function show(dialog: HTMLDialogElement | null): () => void {
  dialog?.showModal();
  return () => dialog?.close();
}

/** A dialog, and what a pane becomes on a narrow screen. The browser traps the focus and closes it on Escape. */
export function Sheet({ label, side, onClose, children }: SheetProps): ReactNode {
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the keyboard's way to dismiss a dialog is Escape
    <dialog
      ref={show}
      aria-label={label}
      onClose={(event) => event.currentTarget.open || onClose()}
      onClick={(event) => event.target === event.currentTarget && event.currentTarget.close()}
      className={`text-ink outline-none backdrop:bg-scrim motion-safe:animate-slide-in ${SIDES[side]}`}
    >
      <div className="flex h-full flex-col pb-[env(safe-area-inset-bottom)]">{children}</div>
    </dialog>
  );
}
