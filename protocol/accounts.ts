import { z } from "zod";
import { Id, Person, Time } from "./values.ts";

export const Role = z.enum(["owner", "admin", "member", "viewer"]);
export type Role = z.infer<typeof Role>;

export const Account = Person.extend({
  operator: z.boolean().describe("Whether this person runs the deployment."),
  teams: z.array(z.object({ id: Id, name: z.string(), role: Role })),
});
export type Account = z.infer<typeof Account>;

export const SignInLink = z.object({ url: z.string(), expiresAt: Time });

export const Installation = z.object({
  team: Id,
  token: z.string().describe("An API token of the owner."),
  enrolmentToken: z.string().describe("Enrols one runner in the team's pool."),
});
export type Installation = z.infer<typeof Installation>;
