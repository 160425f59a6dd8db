import { NewValues, Values } from "../vault.ts";
import { Done, type RouteTable } from "./spec.ts";

const list = { summary: "List variables and secrets", response: Values } as const;
const save = { summary: "Save variables and secrets", body: NewValues, response: Values } as const;
const remove = { summary: "Delete a variable or a secret", response: Done } as const;

export const vaultRoutes = {
  "GET /teams/:team/values": { ...list, permission: "read" },
  "PUT /teams/:team/values": { ...save, permission: "manage" },
  "DELETE /teams/:team/values/:name": { ...remove, permission: "manage" },
  "GET /teams/:team/environments/:environment/values": { ...list, permission: "read" },
  "PUT /teams/:team/environments/:environment/values": { ...save, permission: "manage" },
  "DELETE /teams/:team/environments/:environment/values/:name": { ...remove, permission: "manage" },
  "GET /teams/:team/personal-values": { ...list, permission: "work" },
  "PUT /teams/:team/personal-values": { ...save, permission: "work" },
  "DELETE /teams/:team/personal-values/:name": { ...remove, permission: "work" },
} as const satisfies RouteTable;
