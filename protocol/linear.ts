import { z } from "zod";
import { Person, Time, WebAddress } from "./values.ts";
import { HeaderSecret } from "./vault.ts";

/** Where accounts in Linear are said to be, whichever workspace they are in. */
export const LINEAR_SITE = "https://linear.app";

export const NewLinearConnection = z.strictObject({
  clientId: z.string().trim().min(1, "is empty").max(200),
  clientSecret: HeaderSecret,
  webhookSecret: HeaderSecret,
  apiUrl: WebAddress.default("https://api.linear.app"),
});

export const LinearConnection = z.object({
  workspace: z.string(),
  app: z.string().describe("The name by which people mention it."),
  createdBy: Person,
  createdAt: Time,
});
export type LinearConnection = z.infer<typeof LinearConnection>;
