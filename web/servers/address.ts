export const SERVERS_PAGE = "/settings/mcp";
