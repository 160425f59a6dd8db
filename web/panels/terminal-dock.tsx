import { type ReactNode, useEffect, useLayoutEffect, useRef } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { CrashBoundary } from "../frame/crash-boundary.tsx";
import { deferred } from "../frame/deferred.tsx";
import { Pane } from "../frame/pane.tsx";
import { t } from "../language/text.ts";
import { shellWanted } from "../terminals/wanted.ts";
import { useRoomForSidebar } from "../ui/media.ts";
import { Loading } from "../ui/placeholder.tsx";
import { Sheet } from "../ui/sheet.tsx";

const TerminalPane = deferred(() => import("../terminals/terminal-pane.tsx"));

export function TerminalDock({ task, onClose }: { task: Task | undefined; onClose(): void }): ReactNode {
  const docks = useRoomForSidebar();
  const waiting = useRef<HTMLDivElement>(null);
  useEffect(() => TerminalPane.preload(), []);
  // A shell can take seconds to come. What is typed for it meanwhile must be neither a message nor a shortcut.
  useLayoutEffect(() => {
    if (docks && shellWanted.get()) waiting.current?.focus();
  }, [docks]);
  const content = (
    <div className="flex min-h-0 flex-1 flex-col overflow-hidden">
      <div ref={waiting} data-own-keys tabIndex={-1} className="outline-none" />
      <CrashBoundary>{task ? <TerminalPane task={task} onClose={onClose} /> : <Loading />}</CrashBoundary>
    </div>
  );
  if (!docks) {
    return (
      <Sheet label={t("Terminal")} side="bottom" onClose={onClose}>
        {content}
      </Sheet>
    );
  }
  return (
    <Pane
      name="terminal"
      as="section"
      label={t("Terminal")}
      splitterLabel={t("Resize the terminal")}
      landing="textarea"
      className="border-t"
    >
      {content}
    </Pane>
  );
}
