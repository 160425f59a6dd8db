import { savedStores } from "../sync/saved.ts";

export type PaneName = "sidebar" | "panel" | "app" | "terminal";

export type PaneShape = {
  /** The side that faces the conversation, and is dragged. */
  edge: "left" | "right" | "top";
  initial: string;
  minimum: number;
  /** The most that it takes of its parent, so that a size from a larger window still leaves room. */
  share: number;
};

export const PANES: Record<PaneName, PaneShape> = {
  sidebar: { edge: "right", initial: "clamp(15rem, 20vw, 17.5rem)", minimum: 200, share: 0.34 },
  panel: { edge: "left", initial: "50%", minimum: 340, share: 0.66 },
  app: { edge: "left", initial: "40%", minimum: 320, share: 0.66 },
  terminal: { edge: "top", initial: "34%", minimum: 120, share: 0.66 },
};

/** In pixels, by the pane's name. Null is the initial size. */
export const paneSizes = savedStores<{ size: number | null }>("pane", { size: null });

export const sidebar = savedStores("sidebar", { open: true })("device");

export function toggleSidebar(): void {
  sidebar.set({ open: !sidebar.get().open });
}
