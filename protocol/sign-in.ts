import { z } from "zod";
import { Name } from "./accounts.ts";
import { Id, Time, WebAddress } from "./values.ts";

/** The secret part of a link. */
export const Code = z.string().max(200);

const Domain = z
  .string()
  .trim()
  .toLowerCase()
  .overwrite((domain) => domain.replace(/^@/, ""))
  .regex(z.regexes.domain, "is not a domain, such as example.com");

export const SignUp = z.discriminatedUnion("mode", [
  z.strictObject({ mode: z.literal("invitation") }),
  z.strictObject({ mode: z.literal("domains"), domains: z.array(Domain).min(1, "is empty").max(100) }),
  z.strictObject({ mode: z.literal("open") }),
]);
export type SignUp = z.infer<typeof SignUp>;

export const ProviderId = z.string().regex(/^[a-z0-9]{1,30}$/, "must be up to 30 small letters or digits");

const client = {
  name: Name.describe("What the button says."),
  clientId: z.string().trim().min(1, "is empty").max(500),
  clientSecret: z.string().trim().min(1, "is empty").max(2000),
};

export const NewSignInProvider = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("oidc"), url: WebAddress.describe("The issuer."), ...client }),
  z.strictObject({
    kind: z.literal("github"),
    url: WebAddress.prefault("https://github.com"),
    apiUrl: WebAddress.optional().describe("The default is GitHub's own, or else `/api/v3` on that server."),
    ...client,
  }),
]);
export type NewSignInProvider = z.infer<typeof NewSignInProvider>;

const OfferedProvider = z.object({ id: ProviderId, kind: z.enum(["oidc", "github"]), name: z.string() });

export const SignInProvider = OfferedProvider.extend({
  url: z.string(),
  apiUrl: z.string().nullable(),
  clientId: z.string(),
  callbackUrl: z.string().describe("The provider has to allow this as a redirect."),
});
export type SignInProvider = z.infer<typeof SignInProvider>;

export const SignInOptions = z.object({
  providers: z.array(OfferedProvider),
  signUp: z.enum(["invitation", "domains", "open"]),
});
export type SignInOptions = z.infer<typeof SignInOptions>;

export const SignedIn = z.object({ team: Id.nullable().describe("The one that an invitation has just joined.") });

/** WebAuthn's own JSON, which passes between the browser and the library that verifies it. */
export const WebAuthnOptions = z.object({ options: z.looseObject({ challenge: z.string() }) });

const answer = {
  id: z.string().max(1400),
  rawId: z.string(),
  type: z.literal("public-key"),
  clientExtensionResults: z.object({}),
};

export const NewPasskey = z.object({
  ...answer,
  response: z.object({ clientDataJSON: z.string(), attestationObject: z.string() }),
});
export type NewPasskey = z.infer<typeof NewPasskey>;

export const PasskeyProof = z.object({
  ...answer,
  response: z.object({ clientDataJSON: z.string(), authenticatorData: z.string(), signature: z.string() }),
});
export type PasskeyProof = z.infer<typeof PasskeyProof>;

/** A login that a person has to confirm in a browser. */
export const DeviceCode = z.object({
  secret: z.string().describe("To ask for the outcome with."),
  code: z.string().describe("What the person types at `url`."),
  url: z.string(),
  intervalMs: z.number().int(),
  expiresAt: Time,
});
export type DeviceCode = z.infer<typeof DeviceCode>;
