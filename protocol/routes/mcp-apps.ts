import type { RouteTable } from "./spec.ts";

export const mcpAppRoutes = {} as const satisfies RouteTable;
