import { AppWindow as AppIcon } from "lucide-react";
import { type ReactNode, useEffectEvent, useLayoutEffect, useMemo, useState } from "react";
import { createPortal } from "react-dom";
import type { TaskApp } from "../../protocol/mcp-apps.ts";
import type { Task } from "../../protocol/tasks.ts";
import { Pane } from "../frame/pane.tsx";
import { t } from "../language/text.ts";
import type { OpenPanes } from "../panels/open-panes.ts";
import { useStore } from "../sync/store.ts";
import { useRoomForPanel } from "../ui/media.ts";
import { Menu } from "../ui/menu.tsx";
import { AppWindow } from "./app-window.tsx";
import { arrange, choicesOf, notePlace, type Place, reveal, slots, stage } from "./stage.ts";

/** In the task's bar: the way to an app whose row is far back. */
export function AppMenu(): ReactNode {
  const shown = useStore(stage);
  if (!shown) return null;
  const items = shown.apps.map(({ app }) => ({ label: app.title, icon: AppIcon, act: () => reveal(shown, app) }));
  return <Menu label={t("Show an app")} icon={AppIcon} items={items} />;
}

/**
 * A frame reloads when it is moved, and rows come and go. So every app lives at the end of the conversation's scroller
 * for good: there it scrolls with its row, and from there the top layer takes it anywhere else.
 */
export function Apps({ task, panes }: { task: Task; panes: OpenPanes }): ReactNode {
  const choices = useStore(choicesOf(task.id));
  const rows = useStore(slots);
  const hasRoom = useRoomForPanel();
  const canPin = hasRoom && !panes.panel;
  const apps = useMemo(() => arrange(task.apps ?? [], choices, canPin), [task.apps, choices, canPin]);
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const [pane, setPane] = useState<HTMLElement | null>(null);
  useLayoutEffect(() => setScroller(document.querySelector(`main section[aria-label="${t("Conversation")}"]`)), []);

  function move(app: TaskApp, place: Place): void {
    if (place === "pinned") panes.showPanel(undefined);
    notePlace(task.id, app.id, place);
  }
  const moveNow = useEffectEvent(move);
  useLayoutEffect(() => {
    stage.set({ task: task.id, apps, hasRoom, move: moveNow });
    return () => stage.set(undefined);
  }, [task.id, apps, hasRoom]);

  const windows = apps.map(
    ({ app, place }) =>
      place !== "closed" && (
        <AppWindow
          key={app.id}
          task={task.id}
          app={app}
          mode={place}
          slot={(place === "pinned" ? pane : place === "inline" && rows[app.id]) || undefined}
          onMove={(next) => move(app, next)}
        />
      ),
  );
  return (
    <>
      {scroller && createPortal(windows, scroller)}
      {apps.some(({ place }) => place === "pinned") && (
        <Pane
          name="app"
          as="aside"
          label={t("Pinned app")}
          splitterLabel={t("Resize the app")}
          landing="hr"
          className="border-l"
        >
          {/* The app lies over all else, so it has to leave the splitter's inner half free. */}
          <div ref={setPane} className="ml-1 flex-1 pointer-coarse:ml-2" />
        </Pane>
      )}
    </>
  );
}
