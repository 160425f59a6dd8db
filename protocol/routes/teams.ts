import { z } from "zod";
import { Credential, IssuedToken, Name, NewToken, RoleSchema } from "../accounts.ts";
import { Invitation, Member, NewInvitation, Team, TeamChange } from "../members.ts";
import { Done, type RouteTable } from "./spec.ts";

export const teamRoutes = {
  "GET /teams/:team": { summary: "A team", permission: "read", response: Team },
  "PATCH /teams/:team": {
    summary: "Rename a team, or set how long it keeps tasks",
    permission: "own",
    body: TeamChange,
    response: Team,
  },
  "DELETE /teams/:team": {
    summary: "Delete a team for good, with all that it has",
    permission: "own",
    query: z.object({ name: z.string().describe("The team's name, as a confirmation.") }),
    response: Done,
  },
  "GET /teams/:team/export": {
    summary: "All of a team's data but its keys, as a ZIP archive; private tasks included",
    permission: "own",
    rate: "costly",
    response: "bytes",
  },

  "GET /teams/:team/members": {
    summary: "List members and service accounts",
    permission: "read",
    response: z.object({ members: z.array(Member) }),
  },
  "PATCH /teams/:team/members/:person": {
    summary: "Change a member's role; only an owner makes or unmakes an owner",
    permission: "manage",
    body: z.strictObject({ role: RoleSchema }),
    response: Member,
  },
  "DELETE /teams/:team/members/:person": {
    summary: "Remove a member or a service account; their sockets, terminals and turns end",
    permission: "manage",
    response: Done,
  },

  "GET /teams/:team/invitations": {
    summary: "List open invitations",
    permission: "manage",
    response: z.object({ invitations: z.array(Invitation) }),
  },
  "POST /teams/:team/invitations": {
    summary: "Make an invitation link",
    permission: "manage",
    body: NewInvitation,
    response: Invitation.extend({ url: z.string().describe("It is shown only this once.") }),
  },
  "DELETE /teams/:team/invitations/:invitation": {
    summary: "Withdraw an invitation",
    permission: "manage",
    response: Done,
  },

  "POST /teams/:team/service-accounts": {
    summary: "Create a member that is no person, and has only tokens",
    permission: "manage",
    idempotent: true,
    body: z.strictObject({ name: Name, role: RoleSchema.exclude(["owner"]).default("member") }),
    response: Member,
  },
  "GET /teams/:team/service-accounts/:person/tokens": {
    summary: "A service account's tokens",
    permission: "manage",
    response: z.object({ credentials: z.array(Credential) }),
  },
  "POST /teams/:team/service-accounts/:person/tokens": {
    summary: "Make a token for a service account",
    permission: "manage",
    body: NewToken,
    response: IssuedToken,
  },
  "DELETE /teams/:team/service-accounts/:person/tokens/:credential": {
    summary: "Revoke a service account's token",
    permission: "manage",
    response: Done,
  },
} as const satisfies RouteTable;
