export const mcpApps = {};
