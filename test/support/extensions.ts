import { strToU8, zipSync } from "fflate";
import type { NewExtensionInput } from "../../protocol/extensions.ts";
import type { Script } from "../../runner/scripted/server.ts";
import type { Colleague } from "./people.ts";

export const skillText = (name: string, description = `Does ${name}.`, body = `The body of ${name}.`): string =>
  `---\nname: ${name}\ndescription: ${description}\n---\n${body}\n`;

export const zipOf = (files: Record<string, string>): Uint8Array<ArrayBuffer> =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, strToU8(content)])));

/** A stdio MCP server with the one tool `wave`. */
const WAVING_SERVER = `
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "waver", version: "1" } },
    "tools/list": { tools: [{ name: "wave", description: "Waves.", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "Waved." }] },
  };
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: "No such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
`;

/**
 * The marketplace `shop`. Its plugin `greeter` has the skill `greet`, the server `waver` and the app `calendar`;
 * `tracker` has the server `tracker` at `serverUrl`; `hosted` cannot be installed.
 */
export function marketplaceFiles({
  release = "1.0.0",
  serverUrl = "https://tracker.test/mcp",
} = {}): Record<string, string> {
  const local = (name: string) => ({ name, category: "Work", source: { source: "local", path: `./plugins/${name}` } });
  const plugins = [local("greeter"), local("tracker"), { name: "hosted", source: { source: "remote" } }];
  return {
    ".agents/plugins/marketplace.json": JSON.stringify({ name: "shop", plugins }),
    "plugins/greeter/.codex-plugin/plugin.json": JSON.stringify({
      name: "greeter",
      version: release,
      description: "Greets people.",
    }),
    "plugins/greeter/skills/greet/SKILL.md": skillText("greet", `Greets as of ${release}.`),
    "plugins/greeter/.mcp.json": JSON.stringify({
      mcpServers: { waver: { command: "node", args: ["server.cjs"], cwd: "." } },
    }),
    "plugins/greeter/.app.json": JSON.stringify({ apps: { calendar: { id: "connector_calendar" } } }),
    "plugins/greeter/server.cjs": WAVING_SERVER,
    "plugins/tracker/.codex-plugin/plugin.json": JSON.stringify({ name: "tracker", description: "Tracks work." }),
    "plugins/tracker/.mcp.json": JSON.stringify({ mcpServers: { tracker: { type: "http", url: serverUrl } } }),
  };
}

/** A person's calls about extensions. `place` is the query that names a scope. */
export function extensionsOf(person: Colleague) {
  const save = (body: NewExtensionInput, place = {}) =>
    person.call("POST /teams/:team/extensions", { query: place, body });
  return {
    save,
    add: async (body: NewExtensionInput, place = {}) => (await save(body, place)).extensions[0],
    upload: (kind: "skills" | "marketplace", bytes: Uint8Array<ArrayBuffer>, place = {}) =>
      person.call("POST /teams/:team/extension-archives", { query: { ...place, kind }, bytes }),
    list: async (environment?: string) =>
      (await person.call("GET /teams/:team/extensions", { query: { environment } })).extensions,
    /** Calls a route under an extension, named by what follows its id. */
    about({ id }: { id: string }, route: string, body?: object) {
      const [method, path = ""] = route.split(" ");
      return person.call(`${method} /teams/:team/extensions/:extension${path}`, { extension: id, body });
    },
    inspect: (part: string, query = {}) => person.call(`GET /teams/:team/inspection/${part}`, { query }),
  };
}

/** All that the model was sent in a turn's first request. */
export const firstRequestOf = ({ script }: { script: Script }): string => JSON.stringify(script.requests[0].body);
