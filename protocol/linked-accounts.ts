import { z } from "zod";
import { Id, Person, Time, WebAddress } from "./values.ts";

export const NewLinkedAccount = z.strictObject({
  site: WebAddress.describe("One of the sites that the list names."),
  login: z
    .string()
    .trim()
    .overwrite((login) => login.replace(/^@/, ""))
    .min(1, "is empty")
    .max(320)
    .describe("Your name on the forge, or your e-mail address in Linear."),
});

/** A member's account on a forge or in Linear, from which they can ask for work. */
export const LinkedAccount = z.object({ id: Id, site: z.string(), login: z.string(), person: Person, createdAt: Time });
export type LinkedAccount = z.infer<typeof LinkedAccount>;
