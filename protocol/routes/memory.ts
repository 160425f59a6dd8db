import { z } from "zod";
import { Memory, MemoryState, MemoryUpdate } from "../memory.ts";
import type { RouteTable } from "./spec.ts";

/** Each is about the caller's own memory. Nobody can ask for another's. */
export const memoryRoutes = {
  "GET /teams/:team/memory": {
    summary: "How the caller's memory stands in each environment that is open to them",
    permission: "work",
    response: z.object({ memories: z.array(MemoryState) }),
  },
  "GET /teams/:team/environments/:environment/memory": {
    summary: "What Codex remembers of the caller's private tasks here",
    permission: "work",
    response: Memory,
  },
  "PUT /teams/:team/environments/:environment/memory": {
    summary: "Turn it on or off. What it holds stays",
    permission: "work",
    body: z.strictObject({ enabled: z.boolean() }),
    response: MemoryState,
  },
  "POST /teams/:team/environments/:environment/memory/updates": {
    summary: "Add the caller's recent idle tasks to it now, rather than after they have rested",
    permission: "work",
    rate: "costly",
    response: MemoryUpdate,
  },
  "DELETE /teams/:team/environments/:environment/memory": {
    summary: "Forget all of it, and every task that exists by now",
    permission: "work",
    response: MemoryState,
  },
} as const satisfies RouteTable;
