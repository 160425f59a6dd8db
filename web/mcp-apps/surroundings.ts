import type { McpUiDisplayMode, McpUiHostContext, McpUiStyles } from "@modelcontextprotocol/ext-apps/app-bridge";
import { locale } from "../language/language.ts";
import { appearance } from "../settings/theme.ts";
import type { Mode } from "./stage.ts";

export const INLINE_PX = { least: 80, initial: 200, most: 640 };

const darkSystem = matchMedia("(prefers-color-scheme: dark)");

/** Slipway's colours under the names that MCP Apps gives them. */
const COLOURS = {
  "--color-background-primary": "surface",
  "--color-background-secondary": "sunken",
  "--color-background-tertiary": "canvas",
  "--color-text-primary": "ink",
  "--color-text-secondary": "soft",
  "--color-text-info": "accent",
  "--color-text-danger": "bad",
  "--color-text-success": "good",
  "--color-text-warning": "warn",
  "--color-border-primary": "edge",
  "--color-border-secondary": "line",
  "--color-ring-primary": "accent",
};

/** MCP Apps has no pinned mode. To an app that is one in a box of a fixed size. */
export const displayModeOf = (mode: Mode): McpUiDisplayMode => (mode === "pinned" ? "inline" : mode);

/** As they are in the present theme, since an app's page may not know `light-dark()`'s scheme. */
function colours(): McpUiStyles {
  const probe = document.body.appendChild(document.createElement("i"));
  const resolved = Object.entries(COLOURS).map(([name, own]) => {
    probe.style.color = `var(--color-${own})`;
    return [name, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(resolved);
}

export function surroundingsOf(frame: HTMLElement, mode: Mode): McpUiHostContext {
  const { theme } = appearance.get();
  const { clientWidth: width, clientHeight: height } = frame;
  const touch = matchMedia("(pointer: coarse)").matches;
  return {
    theme: theme === "system" ? (darkSystem.matches ? "dark" : "light") : theme,
    styles: { variables: colours() },
    displayMode: displayModeOf(mode),
    availableDisplayModes: ["inline", "fullscreen", "pip"],
    containerDimensions: mode === "inline" ? { width, maxHeight: INLINE_PX.most } : { width, height },
    locale,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    platform: "web",
    deviceCapabilities: { touch, hover: !touch },
  };
}

export function watchSurroundings(frame: HTMLElement, onChange: () => void): () => void {
  const observer = new ResizeObserver(onChange);
  const unsubscribe = appearance.subscribe(onChange);
  observer.observe(frame);
  darkSystem.addEventListener("change", onChange);
  return () => {
    observer.disconnect();
    unsubscribe();
    darkSystem.removeEventListener("change", onChange);
  };
}
