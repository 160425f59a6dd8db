import type { Handlers } from "../http/handlers.ts";

export const mcpAppHandlers = {} satisfies Partial<Handlers>;
