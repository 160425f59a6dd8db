import type { OpenAddress } from "../service-worker/messages.ts";
import { installOffer } from "./install-offer.ts";

/** For what the browser says only once, perhaps before the app's code has arrived. */
export function listenEarly(): void {
  addEventListener("beforeinstallprompt", installOffer.set);
  addEventListener("appinstalled", () => installOffer.set("installed"));
  // The router follows `pushState`, and until it is there, this is the address that it will start from.
  navigator.serviceWorker?.addEventListener("message", ({ data: { href } }: MessageEvent<OpenAddress>) =>
    history.pushState(null, "", href),
  );
}
