import { z } from "zod";
import { ChatGptLimits, ConnectionTest, LocalCodex, ModelConnection, NewConnection, Slot } from "../models.ts";
import { Code, DeviceCode } from "../sign-in.ts";
import { Done, type RouteTable } from "./spec.ts";

// These are the same for the team's connections and for one's own.
const save = {
  summary: "Save a connection, in place of the one in its slot",
  body: NewConnection,
  response: ModelConnection,
};
const remove = { summary: "Delete the connection in a slot", response: Done };
const test = {
  summary: "Try a connection: the one given, or else the saved one in a slot",
  rate: "costly",
  body: z.strictObject({ connection: NewConnection.optional(), slot: Slot.default("codex") }),
  response: ConnectionTest,
} as const;
const beginChatGpt = { summary: "Begin to sign in with ChatGPT", rate: "costly", response: DeviceCode } as const;
const finishChatGpt = {
  summary: "Save that sign-in as the connection for Codex; null until the person has entered the code",
  rate: "busy",
  body: z.strictObject({ secret: Code }),
  response: z.object({ connection: ModelConnection.nullable() }),
} as const;
const chatGptLimits = {
  summary: "How much of its ChatGPT plan is used",
  rate: "busy",
  response: ChatGptLimits,
} as const;

export const connectionRoutes = {
  "GET /teams/:team/connections": {
    summary: "The team's model connections, and the caller's own",
    permission: "read",
    response: z.object({ connections: z.array(ModelConnection) }),
  },

  "PUT /teams/:team/connections": { ...save, permission: "manage" },
  "DELETE /teams/:team/connections/:slot": { ...remove, permission: "manage" },
  "POST /teams/:team/connections/test": { ...test, permission: "manage" },
  "POST /teams/:team/connections/chatgpt": { ...beginChatGpt, permission: "manage" },
  "PUT /teams/:team/connections/chatgpt": { ...finishChatGpt, permission: "manage" },
  "GET /teams/:team/connections/chatgpt/limits": { ...chatGptLimits, permission: "read" },
  "GET /teams/:team/connections/local": {
    summary: "Describe the connection in the operator's ~/.codex",
    permission: "operate",
    response: LocalCodex,
  },
  "POST /teams/:team/connections/local": {
    summary: "Save that connection as the team's",
    permission: "operate",
    response: ModelConnection,
  },

  "PUT /teams/:team/personal-connections": { ...save, permission: "work" },
  "DELETE /teams/:team/personal-connections/:slot": { ...remove, permission: "work" },
  "POST /teams/:team/personal-connections/test": { ...test, permission: "work" },
  "POST /teams/:team/personal-connections/chatgpt": { ...beginChatGpt, permission: "work" },
  "PUT /teams/:team/personal-connections/chatgpt": { ...finishChatGpt, permission: "work" },
  "GET /teams/:team/personal-connections/chatgpt/limits": { ...chatGptLimits, permission: "work" },
  "PATCH /teams/:team/personal-connections/:slot": {
    summary: "Choose whether it also pays for the caller's turns in shared tasks",
    permission: "work",
    body: z.strictObject({ inSharedTasks: z.boolean() }),
    response: ModelConnection,
  },
} as const satisfies RouteTable;
