import { Keyboard, PanelLeft } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { t } from "../language/text.ts";
import type { Action } from "../palette/actions.ts";
import { KEYS } from "../palette/keys.ts";
import { overlay } from "../palette/overlay.ts";
import { appearance, THEMES } from "../settings/theme.ts";
import { focusNextPane } from "./focus.ts";
import { toggleSidebar } from "./panes.ts";
import { PLACES } from "./places.ts";

const PLACE_ACTIONS = Object.entries(PLACES).map(
  ([id, { name, href, icon, keys }]): Action => ({
    id,
    group: id === "new" ? undefined : "places",
    title: name,
    icon,
    keys,
    otherKeys: id === "new" ? "C" : undefined,
    run: () => navigate(href),
  }),
);

const THEME_ACTIONS = THEMES.map(
  ({ value: theme, name, icon }): Action => ({
    id: `theme-${theme}`,
    group: "view",
    title: t("Theme: {name}", { name }),
    icon,
    run: () => appearance.set({ theme }),
  }),
);

const WINDOW_ACTIONS: Action[] = [
  {
    id: "palette",
    title: t("Search and commands"),
    keys: KEYS.palette,
    keysOnly: true,
    run: () => overlay.set("commands"),
  },
  {
    id: "shortcuts",
    title: t("Keyboard shortcuts"),
    icon: Keyboard,
    keys: KEYS.shortcuts,
    otherKeys: "?",
    run: () => overlay.set("shortcuts"),
  },
  { id: "sidebar", title: t("Show or hide the sidebar"), icon: PanelLeft, keys: KEYS.sidebar, run: toggleSidebar },
  {
    id: "next-pane",
    title: t("Go to the next pane"),
    keys: "F6",
    everywhere: true,
    keysOnly: true,
    run: () => focusNextPane(1),
  },
  {
    id: "previous-pane",
    title: t("Go to the previous pane"),
    keys: "Shift+F6",
    everywhere: true,
    keysOnly: true,
    run: () => focusNextPane(-1),
  },
];

/** What can be done on every page. */
export const FRAME_ACTIONS: Action[] = [
  ...PLACE_ACTIONS,
  ...WINDOW_ACTIONS.map((action): Action => ({ ...action, group: "view" })),
  ...THEME_ACTIONS,
];
