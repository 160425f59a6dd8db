import { z } from "zod";

export const AlertLanguage = z.enum(["en", "zh-CN"]);
export type AlertLanguage = z.infer<typeof AlertLanguage>;

/** What a browser's `PushSubscription.toJSON()` gives. */
export const PushSubscription = z.object({
  endpoint: z.url({ protocol: /^https$/, error: "is not an https address" }).max(2000),
  keys: z.object({
    p256dh: z.string().regex(/^B[\w-]{86}=?$/, "is not an uncompressed P-256 point in base64url"),
    auth: z.string().regex(/^[\w-]{22}(==)?$/, "is not 16 bytes in base64url"),
  }),
});
export type PushSubscription = z.infer<typeof PushSubscription>;

export const NewSubscription = PushSubscription.extend({
  language: AlertLanguage.optional().describe("Of the alerts. The default is the one that this session last gave."),
});
export type NewSubscription = z.infer<typeof NewSubscription>;

export const PushKey = z.object({ publicKey: z.string().describe("The `applicationServerKey`, in base64url.") });

/** What a push message holds, encrypted for one device. */
export type Alert = {
  title: string;
  body: string;
  language: AlertLanguage;
  /** The path in the app that it opens. */
  href: string;
  /** The task's id. A newer alert replaces an older one with the same tag. */
  tag: string;
  /** When its cause arose. */
  since: number;
};
