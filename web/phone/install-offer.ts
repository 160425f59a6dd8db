import { createStore } from "../sync/store.ts";

type InstallPrompt = Event & { prompt(): Promise<unknown> };

declare global {
  interface WindowEventMap {
    beforeinstallprompt: InstallPrompt;
  }
}

export const isInstalledApp: boolean = matchMedia("(display-mode: standalone)").matches;

/** Chromium offers its prompt once, soon after the page loads. Other browsers install from their own menu. */
export const installOffer = createStore<InstallPrompt | "installed" | undefined>(
  isInstalledApp ? "installed" : undefined,
);
