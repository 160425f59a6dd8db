import { FileSearch, PanelRight, SquareTerminal } from "lucide-react";
import { t } from "../language/text.ts";
import type { Action } from "../palette/actions.ts";
import { KEYS } from "../palette/keys.ts";
import { overlay } from "../palette/overlay.ts";
import { PANELS } from "../tasks/addresses.ts";
import { IS_APPLE } from "../ui/keycaps.tsx";
import type { OpenPanes } from "./open-panes.ts";
import { PANEL_KINDS } from "./panel-kinds.ts";

/** On a Mac, ⌥ and a digit types a sign. */
const TAB_MODIFIER = IS_APPLE ? "Ctrl" : "Alt";

export function paneActions({ showPanel, togglePanel, toggleTerminal }: OpenPanes): Action[] {
  const tabs = PANELS.map((name, index): Action => {
    const { action: title, icon, isOccasional } = PANEL_KINDS[name];
    const keys = isOccasional ? undefined : `${TAB_MODIFIER}+${index + 1}`;
    return { id: `panel-${name}`, group: "panels", title, icon, keys, run: () => showPanel(name) };
  });
  return [
    { id: "find-file", title: t("Go to a file"), icon: FileSearch, keys: KEYS.files, run: () => overlay.set("files") },
    ...tabs,
    {
      id: "panel",
      group: "panels",
      title: t("Show or hide the panel"),
      icon: PanelRight,
      keys: KEYS.panel,
      run: () => togglePanel(),
    },
    {
      id: "terminal",
      group: "panels",
      title: t("Show or hide the terminal"),
      icon: SquareTerminal,
      keys: KEYS.terminal,
      otherKeys: "Mod+J",
      everywhere: true,
      run: toggleTerminal,
    },
  ];
}
