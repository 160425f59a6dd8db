/** A stdio MCP server whose tools ask the person for something, and return the answer as JSON. */
const SERVER = `
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const asks = {
  form: {
    message: "Where should it go?",
    requestedSchema: {
      type: "object",
      properties: {
        region: { type: "string", title: "Region", enum: ["eu", "us"] },
        replicas: { type: "integer", title: "Replicas", minimum: 1, maximum: 5 },
        notify: { type: "boolean", title: "Notify the team", default: false },
      },
      required: ["region", "replicas"],
    },
  },
  picks: {
    message: "Where should it run?",
    requestedSchema: {
      type: "object",
      properties: { systems: { type: "array", title: "Systems", maxItems: 2, items: { type: "string", enum: ["linux", "mac", "windows"] } } },
      required: ["systems"],
    },
  },
  link: { mode: "url", message: "Authorise the deployment.", url: "https://example.test/authorise", elicitationId: "one" },
};
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params, result } = JSON.parse(line);
  const tools = Object.keys(asks).map((name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }));
  if (method === "initialize") send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "desk", version: "1" } } });
  else if (method === "tools/list") send({ id, result: { tools } });
  else if (method === "tools/call") send({ id: "for-" + JSON.stringify(id), method: "elicitation/create", params: asks[params.name] });
  else if (!method) send({ id: JSON.parse(id.slice(4)), result: { content: [{ type: "text", text: JSON.stringify(result) }] } });
  else if (id !== undefined) send({ id, error: { code: -32601, message: "No such method" } });
});
`;

/** Files for a repository that gives Codex the server `desk`. Call its tools `form`, `picks` and `link` in the namespace `mcp__desk`. */
export const mcpServerFiles = {
  "desk.cjs": SERVER,
  ".codex/config.toml": '[mcp_servers.desk]\ncommand = "node"\nargs = ["desk.cjs"]\nrequired = true\n',
};
