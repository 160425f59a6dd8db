import { z } from "zod";
import { Id, Person, Time, WebAddress } from "./values.ts";
import { HeaderSecret } from "./vault.ts";

export const ForgeKind = z.enum(["github", "gitea"]);
export type ForgeKind = z.infer<typeof ForgeKind>;

const ForgeUrl = WebAddress.refine((url) => !/[?#]/.test(url), "must have no query").describe(
  "Its home page, such as https://github.com.",
);

export const Login = z
  .string()
  .trim()
  .regex(/^\w[\w-]{0,99}$/, "must be the name of a GitHub account or organisation");

export const NewForge = z.strictObject({ kind: ForgeKind, url: ForgeUrl, token: HeaderSecret });

/** A team's connection to a forge: a token, or one installation of a GitHub App. */
export const Forge = z.object({
  id: Id,
  kind: ForgeKind,
  url: z.string(),
  account: z.string().describe("Whose token it is, or where the App is installed."),
  app: Id.nullable(),
  createdBy: Person,
  createdAt: Time,
});
export type Forge = z.infer<typeof Forge>;

export const NewGitHubApp = z.strictObject({
  url: ForgeUrl.default("https://github.com"),
  organisation: Login.optional().describe("Its owner. The default is the person's own account."),
  forAllTeams: z.boolean().default(false).describe("Only the operator can offer an App to every team."),
});

export const GitHubApp = z.object({ id: Id, name: z.string(), url: z.string(), forAllTeams: z.boolean() });
export type GitHubApp = z.infer<typeof GitHubApp>;

/** The parameters with which GitHub sends the browser back. */
export const GitHubReturn = z.strictObject({
  code: z.string().regex(/^[\w-]{1,200}$/),
  state: z.string().max(200),
  installation: z.number().int().positive().optional(),
});

export const ForgeRepository = z.object({ name: z.string(), url: z.string(), isPrivate: z.boolean() });
export type ForgeRepository = z.infer<typeof ForgeRepository>;
