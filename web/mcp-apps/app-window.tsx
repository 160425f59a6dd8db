import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import type { TaskApp } from "../../protocol/mcp-apps.ts";
import { CrashBoundary } from "../frame/crash-boundary.tsx";
import { deferred } from "../frame/deferred.tsx";
import { t } from "../language/text.ts";
import { AppBar } from "./app-bar.tsx";
import { usePlacing } from "./placing.ts";
import type { Mode, Place } from "./stage.ts";

/** With the bridge, which is large. */
const AppBody = deferred(() => import("./app-body.tsx"));

const LOOKS: Record<Mode, string> = {
  inline: "absolute top-0 min-h-32 rounded-lg border shadow-card",
  pinned: "inset-auto rounded-r-xl",
  pip: "inset-auto top-16 right-2 h-72 max-h-[70dvh] w-88 max-w-[calc(100vw-1rem)] rounded-xl border border-edge shadow-float md:right-6 md:h-96 md:w-96",
  fullscreen:
    "inset-x-0 top-[var(--viewport-top,0px)] bottom-auto h-[var(--viewport-height,100dvh)] w-full pt-[env(safe-area-inset-top)] pr-[env(safe-area-inset-right)] pb-[env(safe-area-inset-bottom)] pl-[env(safe-area-inset-left)]",
};

/** Its row is not drawn. It keeps running, at about the size that it will have again. */
const WAITING = "invisible h-0 min-h-0! w-full max-w-3xl";

export type WindowProps = { task: string; app: TaskApp; mode: Mode; onMove(place: Place): void };

export function AppWindow({ slot, ...props }: WindowProps & { slot: HTMLElement | undefined }): ReactNode {
  const { app, mode, onMove } = props;
  const box = useRef<HTMLElement>(null);
  const takeLeave = useRef<() => Promise<void>>(null);
  const [run, setRun] = useState(0);
  const isWaiting = mode === "inline" && !slot;
  // One that nobody has seen yet does not run.
  const [wasSeen, setSeen] = useState(false);
  if (!isWaiting && !wasSeen) setSeen(true);
  const [smaller, setSmaller] = useState<Mode>("inline");
  if (mode !== "fullscreen" && mode !== smaller) setSmaller(mode);
  usePlacing(box, app.id, mode, slot);

  function leaveFullScreen(): void {
    if (mode === "fullscreen") onMove(smaller);
  }

  function onKeyDown({ key, currentTarget }: KeyboardEvent): void {
    const hasOpenMenu = currentTarget.querySelector(":popover-open") !== null;
    if (key === "Escape" && !hasOpenMenu) leaveFullScreen();
  }

  async function end(then: () => void): Promise<void> {
    await takeLeave.current?.();
    then();
  }
  const restart = (): void => void end(() => setRun(run + 1));

  return (
    <section
      ref={box}
      aria-label={t("App: {name}", { name: app.title })}
      className={`flex flex-col overflow-hidden bg-surface text-sm text-ink outline-none ${LOOKS[mode]} ${isWaiting ? WAITING : ""}`}
      tabIndex={mode === "fullscreen" ? -1 : undefined}
      onKeyDown={onKeyDown}
    >
      <AppBar {...props} onRestart={restart} onClose={() => void end(() => onMove("closed"))} />
      <CrashBoundary key={`${app.blob} ${run}`}>
        {wasSeen && <AppBody {...props} takeLeave={takeLeave} onRestart={restart} onEscape={leaveFullScreen} />}
      </CrashBoundary>
    </section>
  );
}
