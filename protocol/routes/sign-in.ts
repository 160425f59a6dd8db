import { z } from "zod";
import { Name, RoleSchema } from "../accounts.ts";
import { Code, DeviceCode, NewPasskey, PasskeyProof, SignedIn, SignInOptions, WebAuthnOptions } from "../sign-in.ts";
import { Done, type RouteTable } from "./spec.ts";

const open = { permission: "public", rate: "signIn" } as const;
const invitation = Code.optional().describe("The code of an invitation, to join its team.");

/** A path of the web app. A second slash would name another host, and so would what browsers take for one. */
const Page = z
  .string()
  .max(500)
  .regex(/^\/(?![/\\])[\x21-\x7e]*$/, "is not a path");

export const signInRoutes = {
  "GET /sign-in": { summary: "The ways to sign in", permission: "public", response: SignInOptions },
  "POST /session": {
    summary: "Exchange a link's code for a cookie",
    ...open,
    body: z.strictObject({ code: Code }),
    response: Done,
  },
  "POST /sign-in/providers/:provider": {
    summary: "Begin to sign in or up at a provider; the browser then goes to `url`",
    ...open,
    body: z.strictObject({ invitation, next: Page.default("/") }),
    response: z.object({ url: z.string() }),
  },
  "GET /sign-in/providers/:provider/callback": {
    summary: "Where a provider sends the browser back to; it goes on to `next`, with `joined=TEAM` or `failed=CODE`",
    ...open,
    response: "redirect",
  },
  "POST /sign-in/passkey/options": { summary: "Begin to sign in with a passkey", ...open, response: WebAuthnOptions },
  "POST /sign-in/passkey": {
    summary: "Sign in with a passkey",
    ...open,
    body: z.strictObject({ passkey: PasskeyProof, invitation }),
    response: SignedIn,
  },
  "POST /sign-up/passkey/options": {
    summary: "Begin to make an account with a passkey",
    ...open,
    body: z.strictObject({ name: Name, invitation }),
    response: WebAuthnOptions,
  },
  "POST /sign-up/passkey": {
    summary: "Make that account, and sign in",
    ...open,
    body: z.strictObject({ passkey: NewPasskey, invitation }),
    response: SignedIn,
  },
  "POST /invitations/preview": {
    summary: "What an invitation is to",
    ...open,
    body: z.strictObject({ code: Code }),
    response: z.object({ team: z.string(), role: RoleSchema, invitedBy: z.string() }),
  },
  "POST /logins": {
    summary: "Begin a login for a device that has no browser",
    ...open,
    body: z.strictObject({ name: Name.describe("Of the device.") }),
    response: DeviceCode,
  },
  "POST /logins/token": {
    summary: "The login's token, once; null until a person has approved it",
    permission: "public",
    rate: "busy",
    body: z.strictObject({ secret: Code }),
    response: z.object({ token: z.string().nullable() }),
  },
  "POST /account/providers/:provider": {
    summary: "Begin to add an account at a provider as a way to sign in",
    permission: "account",
    rate: "signIn",
    body: z.strictObject({ next: Page.default("/") }),
    response: z.object({ url: z.string() }),
  },
} as const satisfies RouteTable;
