import { z } from "zod";
import { ROLES, SCOPES } from "./access.ts";
import { limits } from "./limits.ts";
import { Id, Person, Time, Title } from "./values.ts";

export const RoleSchema = z.enum(ROLES);

/** Of a person, a team, a device or a token. */
export const Name = Title.max(100);

export const Account = Person.extend({
  email: z.string().nullable().describe("One that a provider has verified."),
  operator: z.boolean().describe("Whether this person runs the deployment, and the credential lets them."),
  mayCreateTeams: z.boolean(),
  teams: z.array(z.object({ id: Id, name: z.string(), role: RoleSchema })).describe("Those that the credential opens."),
});
export type Account = z.infer<typeof Account>;

export const SignInLink = z.object({ url: z.string(), expiresAt: Time });

/** A signed-in browser, a `slipway login`, an API token, or the token in an embedded install's cli.json. */
export const Credential = z.object({
  id: Id,
  kind: z.enum(["session", "login", "token", "install"]),
  name: z.string(),
  scope: z.enum(SCOPES),
  team: Id.nullable().describe("The one team that it works in; null for all of its person's."),
  current: z.boolean().describe("This request was made with it."),
  createdAt: Time,
  usedAt: Time.nullable().describe("To within ten minutes."),
  expiresAt: Time.nullable(),
});
export type Credential = z.infer<typeof Credential>;

export const NewToken = z.strictObject({
  name: Name,
  scope: z.enum(SCOPES).exclude(["account"]).default("read"),
  days: z.number().int().min(1).max(limits.tokenDays).default(30),
});
export type NewToken = z.infer<typeof NewToken>;

export const IssuedToken = Credential.extend({ token: z.string().describe("It is shown only this once.") });
export type IssuedToken = z.infer<typeof IssuedToken>;

/** A passkey, or an account at a provider. */
export const SignInMethod = z.object({
  id: Id,
  kind: z.enum(["passkey", "provider"]),
  name: z.string().describe("The device that made the passkey, or the provider."),
  detail: z.string().describe("The host that the passkey is for, or the account's name at the provider."),
  createdAt: Time,
});
export type SignInMethod = z.infer<typeof SignInMethod>;

export const Installation = z.object({
  team: Id,
  token: z.string().describe("An API token of the owner."),
  enrolmentToken: z.string().describe("Enrols one runner in the team's pool."),
});
export type Installation = z.infer<typeof Installation>;
