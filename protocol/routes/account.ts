import { z } from "zod";
import { Account, Credential, IssuedToken, Name, NewToken, SignInLink, SignInMethod } from "../accounts.ts";
import { limits } from "../limits.ts";
import { Team } from "../members.ts";
import { Code, NewPasskey, WebAuthnOptions } from "../sign-in.ts";
import { Id, Time } from "../values.ts";
import { Done, type RouteTable, Whole } from "./spec.ts";

const guessable = { permission: "account", rate: "signIn" } as const;

export const accountRoutes = {
  "GET /account": { summary: "The caller and their teams", permission: "signedIn", response: Account },
  "PATCH /account": {
    summary: "Change the caller's name",
    permission: "account",
    body: z.strictObject({ name: Name }),
    response: Account,
  },
  "DELETE /session": {
    summary: "Sign out: revoke the credential that this request has",
    permission: "signedIn",
    response: Done,
  },
  "POST /sign-in-links": {
    summary: "Make a one-time sign-in link for the caller",
    permission: "account",
    rate: "busy",
    query: z.object({
      minutes: Whole.max(limits.signInLinkMs / 60_000)
        .optional()
        .describe("The default is a day."),
    }),
    response: SignInLink,
  },

  "GET /account/credentials": {
    summary: "The caller's devices and tokens",
    permission: "account",
    response: z.object({ credentials: z.array(Credential) }),
  },
  "DELETE /account/credentials/:credential": {
    summary: "Revoke a device or a token; its sockets and terminals end",
    permission: "account",
    response: Done,
  },
  "POST /account/tokens": {
    summary: "Make an API token for one of the caller's teams",
    permission: "account",
    body: NewToken.extend({ team: Id }),
    response: IssuedToken,
  },

  "GET /account/methods": {
    summary: "The caller's passkeys and accounts at providers",
    permission: "account",
    response: z.object({ methods: z.array(SignInMethod) }),
  },
  "DELETE /account/methods/:method": {
    summary: "Remove one of them, unless it is the last",
    permission: "account",
    response: Done,
  },
  "POST /account/passkeys/options": { summary: "Begin to add a passkey", ...guessable, response: WebAuthnOptions },
  "POST /account/passkeys": {
    summary: "Add that passkey",
    ...guessable,
    body: z.strictObject({ passkey: NewPasskey }),
    response: Done,
  },

  "GET /account/logins/:code": {
    summary: "The device that is asking to be logged in under this code",
    ...guessable,
    response: z.object({ name: z.string(), address: z.string().nullable(), createdAt: Time }),
  },
  "PUT /account/logins/:code": {
    summary: "Log that device in as the caller, or refuse it",
    ...guessable,
    body: z.strictObject({ approved: z.boolean() }),
    response: Done,
  },

  "POST /teams": {
    summary: "Create a team, with the caller as its owner",
    permission: "account",
    rate: "costly",
    idempotent: true,
    body: z.strictObject({ name: Name }),
    response: Team,
  },
  "POST /account/teams": {
    summary: "Join the team that an invitation is to",
    ...guessable,
    body: z.strictObject({ invitation: Code }),
    response: z.object({ team: Id }),
  },
  "DELETE /account/teams/:id": { summary: "Leave a team", permission: "account", response: Done },
} as const satisfies RouteTable;
