import type { Page } from "playwright-core";

/** Hides a page or brings it forward. Under automation Chromium calls every page visible and focused. */
export function setVisible(page: Page, visible: boolean): Promise<void> {
  return page.evaluate((visible) => {
    Object.defineProperties(document, {
      hidden: { value: !visible, configurable: true },
      visibilityState: { value: visible ? "visible" : "hidden", configurable: true },
      hasFocus: { value: () => visible, configurable: true },
    });
    document.dispatchEvent(new Event("visibilitychange"));
  }, visible);
}
