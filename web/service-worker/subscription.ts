import type { NewSubscription } from "../../protocol/push.ts";

export function describeSubscription(subscription: PushSubscription): NewSubscription {
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  return { endpoint: subscription.endpoint, keys: { p256dh, auth } };
}
