import { NewSubscription, PushKey } from "../push.ts";
import { Done, type RouteTable } from "./spec.ts";

export const pushRoutes = {
  "GET /push/key": { summary: "The deployment's public key for Web Push", permission: "signedIn", response: PushKey },
  "PUT /push/subscription": {
    summary: "Send the caller's alerts to this browser, for as long as its session lasts",
    permission: "signedIn",
    body: NewSubscription,
    response: Done,
  },
  "DELETE /push/subscription": {
    summary: "Send no more alerts to this browser",
    permission: "signedIn",
    response: Done,
  },
  "POST /push/test": {
    summary: "Send a test alert to this browser",
    rate: "costly",
    permission: "signedIn",
    response: Done,
  },
} as const satisfies RouteTable;
