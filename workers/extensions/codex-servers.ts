import { z } from "zod";

const Strings = z.record(z.string(), z.string()).default({});
const Seconds = z.number().transform(Math.ceil).optional();
const Names = z.array(z.string()).optional();

/** An MCP server as a laptop's config.toml or a plugin's .mcp.json has it. */
export const CodexServer = z.object({
  command: z.string().optional(),
  args: z.array(z.string()).default([]),
  cwd: z.string().optional(),
  env: Strings,
  env_vars: z.array(z.string()).default([]),
  url: z.string().optional(),
  headers: Strings,
  http_headers: Strings,
  env_http_headers: Strings,
  bearer_token: z.string().optional(),
  bearer_token_env_var: z.string().optional(),
  enabled: z.boolean().optional(),
  startup_timeout_sec: Seconds,
  tool_timeout_sec: Seconds,
  enabled_tools: Names,
  disabled_tools: Names,
});
export type CodexServer = z.infer<typeof CodexServer>;

/** The same in the API's terms. The caller parses it. */
export function inOwnTerms(server: CodexServer) {
  const { command, args, cwd, url, bearer_token_env_var: variable } = server;
  const token = server.bearer_token ?? (variable && `\${${variable}}`);
  // Codex does without a variable that these two name and that is not set.
  const ifSet = (name: string): string => `\${${name}:-}`;
  const headers = {
    ...server.headers,
    ...server.http_headers,
    ...Object.fromEntries(Object.entries(server.env_http_headers).map(([header, name]) => [header, ifSet(name)])),
    ...(token && { Authorization: `Bearer ${token}` }),
  };
  const env = { ...Object.fromEntries(server.env_vars.map((name) => [name, ifSet(name)])), ...server.env };
  return {
    kind: "server",
    transport: url ? { type: "http", url, headers } : { type: "stdio", command, args, cwd, env },
    startupSeconds: server.startup_timeout_sec,
    toolSeconds: server.tool_timeout_sec,
    enabledTools: server.enabled_tools,
    disabledTools: server.disabled_tools,
  };
}
