import type { ITheme } from "@xterm/xterm";
import { appearance } from "../settings/theme.ts";

const TOKENS = {
  background: "surface",
  foreground: "ink",
  cursor: "ink",
  cursorAccent: "surface",
  selectionBackground: "accent",
  selectionInactiveBackground: "soft",
  red: "bad",
  green: "good",
  yellow: "warn",
  blue: "accent",
  magenta: "magenta",
  cyan: "cyan",
  brightBlack: "soft",
  brightRed: "bad",
  brightGreen: "good",
  brightYellow: "warn",
  brightBlue: "accent",
  brightMagenta: "magenta",
  brightCyan: "cyan",
} satisfies ITheme;

/** xterm reads no CSS variables, so the browser is asked what each comes to now. */
export function currentTheme(): ITheme {
  const probe = document.body.appendChild(document.createElement("i"));
  const colours = Object.entries(TOKENS).map(([name, token]) => {
    probe.style.color = `var(--color-${token})`;
    return [name, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(colours);
}

export function onThemeChange(listener: () => void, signal: AbortSignal): void {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", listener, { signal });
  signal.addEventListener("abort", appearance.subscribe(listener));
}
