import { FoundServer, ResourceAddress } from "../inspection.ts";
import { AppCall, AppContents, AppResult, NewAppCall, NewAppEffect } from "../mcp-apps.ts";
import { Done, type RouteTable } from "./spec.ts";

const acting = { permission: "work", rate: "busy" } as const;

export const mcpAppRoutes = {
  "GET /teams/:team/tasks/:task/apps/:app/page": {
    summary: "An MCP App's HTML, as a download",
    permission: "read",
    response: "bytes",
  },
  "GET /teams/:team/tasks/:task/apps/:app/call": {
    summary: "The newest of Codex's tool calls that an MCP App shows",
    permission: "read",
    response: AppCall,
  },
  "GET /teams/:team/tasks/:task/apps/:app/resources": {
    ...acting,
    summary: "The resources of an MCP App's server. This wakes the task",
    response: FoundServer.pick({ resources: true }),
  },
  "GET /teams/:team/tasks/:task/apps/:app/resource": {
    ...acting,
    summary: "Read a resource of an MCP App's server. This wakes the task",
    query: ResourceAddress.pick({ uri: true }),
    response: AppContents,
  },
  "POST /teams/:team/tasks/:task/apps/:app/tool-calls": {
    ...acting,
    summary: "Call a tool of an MCP App's server. This wakes the task. A repeat of a confirmed call is refused",
    idempotent: true,
    body: NewAppCall,
    response: AppResult,
  },
  "POST /teams/:team/tasks/:task/apps/:app/effects": {
    ...acting,
    summary: "Log what an MCP App asked for. A context that is done goes to Codex with the next prompt",
    idempotent: true,
    body: NewAppEffect,
    response: Done,
  },
} as const satisfies RouteTable;
