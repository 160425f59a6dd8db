import { useCallback, useLayoutEffect, useRef, useState } from "react";
import { savedStores } from "../sync/saved.ts";
import { type PanelName, useTaskView } from "../tasks/addresses.ts";
import { askForShell } from "../terminals/wanted.ts";
import { useRoomForPanel, useRoomForSidebar } from "../ui/media.ts";

const REMEMBERED_TASKS = 100;

type Left = { task: string; panel: PanelName | undefined; terminal: boolean };

/** What was open in the tasks last visited, and the tab that the panel last showed. */
const memory = savedStores<{ tasks: Left[]; tab: PanelName }>("open-panes", { tasks: [], tab: "summary" })("device");

function remember(left: Left): void {
  const { tasks, tab } = memory.get();
  const others = tasks.filter(({ task }) => task !== left.task);
  const all = left.panel || left.terminal ? [left, ...others] : others;
  memory.set({ tasks: all.slice(0, REMEMBERED_TASKS), tab: left.panel ?? tab });
}

export type OpenPanes = {
  panel: PanelName | undefined;
  terminal: boolean;
  /** Without a name, closes the panel. */
  showPanel(name: PanelName | undefined): void;
  /** Closes that tab if it is showing, and otherwise shows it. The default is the one last shown. */
  togglePanel(name?: PanelName): void;
  toggleTerminal(): void;
  closeTerminal(): void;
};

/** A task comes back as it was left, except that no sheet covers what a link leads to. */
export function useOpenPanes(task: string): OpenPanes {
  const [{ panel, ...view }, show] = useTaskView(task);
  const panelDocks = useRoomForPanel();
  const terminalDocks = useRoomForSidebar();
  const [left] = useState(() => memory.get().tasks.find((other) => other.task === task));
  const isLinked = Boolean(panel ?? view.entry ?? view.request);
  const [terminal, setTerminal] = useState(left?.terminal === true && (terminalDocks || !isLinked));
  const closeTerminal = useCallback(() => setTerminal(false), []);

  const isRestored = useRef(false);
  useLayoutEffect(() => {
    if (isRestored.current) return;
    isRestored.current = true;
    if (!panel && left?.panel && panelDocks) show({ ...view, panel: left.panel }, { replace: true });
  });
  useLayoutEffect(() => remember({ task, panel, terminal }), [task, panel, terminal]);

  // Only opening is a step in the history, so one Back leaves the panel.
  function showPanel(name: PanelName | undefined): void {
    if (name !== panel) show({ panel: name }, { replace: panel !== undefined });
  }

  return {
    panel,
    terminal,
    showPanel,
    togglePanel: (name = panel ?? memory.get().tab) => showPanel(name === panel ? undefined : name),
    toggleTerminal() {
      if (!terminal) askForShell();
      setTerminal(!terminal);
    },
    closeTerminal,
  };
}
