import { createHmac } from "node:crypto";
import { Webhook } from "standardwebhooks";

type Signing = { key: string; delivery?: string; at?: Date };

/** Posts as a sender that uses the specification's own library, and gives the status with the answer's fields. */
export async function postEvent(
  url: string,
  event: string,
  { key, delivery = crypto.randomUUID(), at = new Date() }: Signing,
) {
  const headers = {
    "webhook-id": delivery,
    "webhook-timestamp": String(Math.floor(at.getTime() / 1000)),
    "webhook-signature": new Webhook(key).sign(delivery, at, event),
  };
  const response = await fetch(url, { method: "POST", headers, body: event });
  return { status: response.status, ...(await response.json()) };
}

/** Signed as GitHub and Gitea sign. */
export async function postAsForge(url: string, secret: string, body: string) {
  const headers = { "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}` };
  const response = await fetch(url, { method: "POST", headers, body });
  return { status: response.status, ...(await response.json()) };
}
