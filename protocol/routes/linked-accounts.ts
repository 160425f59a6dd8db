import { z } from "zod";
import { LinkedAccount, NewLinkedAccount } from "../linked-accounts.ts";
import { Time } from "../values.ts";
import { Done, type RouteTable } from "./spec.ts";

export const linkedAccountRoutes = {
  "GET /teams/:team/linked-accounts": {
    summary: "Your linked accounts, or for an admin everybody's, and the sites on which one can be linked",
    permission: "read",
    response: z.object({ accounts: z.array(LinkedAccount), sites: z.array(z.string()) }),
  },
  "POST /teams/:team/linked-accounts": {
    summary: "Begin to link an account. Posting the comment from that account finishes it",
    rate: "busy",
    permission: "work",
    body: NewLinkedAccount,
    response: z.object({ comment: z.string(), expiresAt: Time }),
  },
  "DELETE /teams/:team/linked-accounts/:link": {
    summary: "Unlink an account. For its member and admins",
    permission: "work",
    response: Done,
  },
} as const satisfies RouteTable;
