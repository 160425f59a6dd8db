import { t } from "../language/text.ts";
import { isInstalledApp } from "./install-offer.ts";

/** An iPad calls itself a Mac, and has a touch screen. */
const isIos =
  /iPhone|iPad/.test(navigator.userAgent) || (/Mac/.test(navigator.userAgent) && navigator.maxTouchPoints > 1);

function needsHttps(): string {
  return t("This needs an https address. The operator can give Slipway one, with a reverse proxy and --public-url.");
}

/** Why notifications cannot be turned on here. */
export function notificationObstacle(permission: NotificationPermission | undefined): string | undefined {
  if (!isSecureContext) return needsHttps();
  if (isIos && !isInstalledApp)
    return t("On an iPhone or iPad, install Slipway first, and turn them on in the installed app.");
  if (!permission || !("PushManager" in window && "serviceWorker" in navigator))
    return t("This browser has no push notifications.");
  if (permission === "denied")
    return t("Notifications are blocked for this site. Allow them in the settings of the browser or the device.");
  return undefined;
}

/** What to do where the browser offers no prompt to install. */
export function installingByHand(): string {
  if (isIos) return t("Tap Share, then Add to Home Screen.");
  if (!isSecureContext) return needsHttps();
  return t("Choose Install or Add to Dock in the browser's menu, if it is not installed yet.");
}
