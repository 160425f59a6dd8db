import { z } from "zod";
import { LinearConnection, NewLinearConnection } from "../linear.ts";
import { Done, type RouteTable } from "./spec.ts";

export const linearRoutes = {
  "GET /teams/:team/linear": {
    summary: "The team's connection to Linear, and where Linear is to send its events",
    permission: "read",
    response: z.object({ connection: LinearConnection.nullable(), url: z.string() }),
  },
  "PUT /teams/:team/linear": {
    summary: "Try the credentials of a Linear app, and connect it in place of an earlier one",
    rate: "busy",
    permission: "manage",
    body: NewLinearConnection,
    response: LinearConnection,
  },
  "DELETE /teams/:team/linear": { summary: "Disconnect Linear", permission: "manage", response: Done },
} as const satisfies RouteTable;
